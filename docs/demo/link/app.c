#include <stdio.h>

int main(int argc, char **argv) {
  volatile __int128 big = (__int128)42 << 70;
  printf("%d\n", (int)(big / ((__int128)argc << 70)));
  return 0;
}

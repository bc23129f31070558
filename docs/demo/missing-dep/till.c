#include "money/money.h"

int main(void) { return cents(0); }

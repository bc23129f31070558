# -nodefaultlibs leaves out libgcc, which the 128-bit division needs.
cc_binary(
    name = "app",
    srcs = ["app.c"],
    linkopts = [
        "-nodefaultlibs",
        "-lc",
    ],
)

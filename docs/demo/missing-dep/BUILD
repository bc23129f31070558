cc_binary(
    name = "till",
    srcs = ["till.c"],
)

filegroup(
    name = "till",
    srcs = ["//money"],
)

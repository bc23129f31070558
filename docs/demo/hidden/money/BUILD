filegroup(
    name = "money",
    visibility = ["//visibility:private"],
)

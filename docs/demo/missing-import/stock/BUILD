py_library(
    name = "stock",
    srcs = ["levels.py"],
    visibility = ["//visibility:public"],
)

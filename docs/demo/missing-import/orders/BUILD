py_library(
    name = "orders",
    srcs = ["reorder.py"],
)

py_test(
    name = "reorder_test",
    srcs = ["reorder_test.py"],
    deps = [":orders"],
)

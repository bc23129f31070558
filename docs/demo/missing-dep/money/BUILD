cc_library(
    name = "money",
    hdrs = ["money.h"],
    visibility = ["//visibility:public"],
)

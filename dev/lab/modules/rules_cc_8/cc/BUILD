package(default_visibility = ["//visibility:public"])

cc_toolchain_alias(name = "current_cc_toolchain")

package(default_visibility = ["//visibility:public"])

constraint_setting(name = "never")

constraint_value(
    name = "incompatible",
    constraint_setting = ":never",
)

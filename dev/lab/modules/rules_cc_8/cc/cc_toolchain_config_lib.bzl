"""The records that describe a C++ toolchain to Bazel, which wants every field to be present."""

_Info = provider()

def tool_path(name, path):
    return _Info(type_name = "tool_path", name = name, path = path)

def flag_group(flags):
    conditions = {"expand_if_" + name: None for name in ["available", "not_available", "true", "false", "equal"]}
    return _Info(type_name = "flag_group", flags = flags, flag_groups = [], iterate_over = None, **conditions)

def flag_set(actions, flag_groups):
    return _Info(type_name = "flag_set", actions = actions, flag_groups = flag_groups, with_features = [])

def feature(name, enabled = False, flag_sets = []):
    unused = {field: [] for field in ["env_sets", "requires", "implies", "provides"]}
    return _Info(type_name = "feature", name = name, enabled = enabled, flag_sets = flag_sets, **unused)

def _unsupported(**_):
    fail("The lab's rules_cc does not have this.")

# @bazel_tools loads these too.
action_config = _unsupported
artifact_name_pattern = _unsupported
env_entry = _unsupported
env_set = _unsupported
feature_set = _unsupported
make_variable = _unsupported
tool = _unsupported
variable_with_value = _unsupported
with_feature_set = _unsupported

"""Whether code that does not fit Bazel is too old for it or too new, where the error shows that."""

import re
from enum import Enum, auto


class Age(Enum):
    TOO_OLD = auto()
    TOO_NEW = auto()
    UNKNOWN = auto()


# Names that Bazel has dropped from Starlark, and names that it has gained.
_DROPPED = re.compile(
    r"(?:Android|Apple|Aar|Dex|Proguard|Objc|Py|Proto|Java|Cc|DebugPackage)\w*(?:Info|Provider|Framework|Binary)"
    r"|(?:android|proto|java|cc)_common\w*|(?:cc|java|py|sh|objc|android|proto)_(?:library|binary|test|import)"
    r"|multi_arch_split|new_\w+_provider|link_multi_arch_\w+|objc_proto_aspect|apple_crosstool_transition"
    r"|get_split_\w+|to_json|to_proto|managed_directories|new_file|host_configuration|host_fragments"
    r"|incompatible_use_toolchain_transition|transitive_(?:runtime_)?deps|bitcode_mode|xcode_config"
    r"|(?:new_)?(?:http_archive|git_repository)|maven_jar|(?:HOST|DATA)_CFG|FileType|(?:PACKAGE|REPOSITORY)_NAME"
)
_GAINED = re.compile(
    r"module_extension|tag_class|use_repo_rule|override_repo|inject_repo|flag_alias|include|subrules?|macro|set"
    r"|visibility|RunEnvironmentInfo|PackageSpecificationInfo|extension_metadata|reproducible|repo_metadata"
    r"|getenv|watch(?:_tree)?|original_name|repo_name|same_package_label|package_relative_label|is_dev_dependency"
    r"|root_module_has_non_dev_dependency|facts|initializer|extendable|parent|toolchains_aspects|is_dir|rename"
    r"|removeprefix|removesuffix|(?:os|arch)_dependent|string_keyed_label_dict|label_list_dict|config_common"
    r"|package_default_visibility|load_wasm|workspace_root|block|headers|configurable|remote_file_urls"
)
_TOO_OLD = re.compile(
    r"deprecated|(?:been|was|is) removed|no longer|--(?:no)?incompatible_|not allowed to use native"
    r"|of providers, got element"
)
_TOO_NEW = re.compile(
    r"not available (?:on|in) th\w+ (?:current )?(?:Bazel|version)|is experimental and thus|unexpected keyword"
    r"|got value of type"
    r"|(?:requires?|needs|only (?:supported|available|works) (?:in|on|with)) (?:at least )?[Bb]azel"
    r"|[Bb]azel (?:version )?[\d.x]+(?:\+| or (?:later|newer|higher|above|greater))"
)
_OF_TODAY = 8


def age_of(evidence: str, name: str, bazel_version: tuple[int, ...]) -> Age:
    """`name` is what Bazel lacks, if the error names it."""
    if _TOO_OLD.search(evidence):
        return Age.TOO_OLD
    if _DROPPED.fullmatch(name):
        # An old Bazel may not have had it yet.
        return Age.TOO_OLD if not bazel_version or bazel_version >= (7,) else Age.UNKNOWN
    if _GAINED.fullmatch(name) or _TOO_NEW.search(evidence):
        return Age.TOO_NEW
    if "@bazel_tools//" in name and bazel_version >= (_OF_TODAY,):
        return Age.TOO_OLD
    return Age.UNKNOWN


def is_bazels_name(name: str) -> bool:
    return bool(_DROPPED.fullmatch(name) or _GAINED.fullmatch(name))

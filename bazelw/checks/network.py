"""Checks for remedies/network."""

from __future__ import annotations

import os
import re

from bazelw.checks.finding import Finding
from bazelw.checks.source import Build, SavedLog, Source, location_of, needs_build
from bazelw.model.change import Fix, Wait
from bazelw.model.failure import Kind, Phase
from bazelw.model.suspicion import Suspicion
from bazelw.system import files
from bazelw.system.masking import without_credentials

_PAUSES = (2, 8, 30)
_PROXY_VARIABLES = ("https_proxy", "HTTPS_PROXY", "http_proxy", "HTTP_PROXY")
_TRUST_STORES = ("/etc/ssl/certs/java/cacerts", "/etc/pki/java/cacerts", "/etc/pki/ca-trust/extracted/java/cacerts")
_FROM_A_FETCH = re.compile(r"no such package '@|Error accessing registry")
_URL = re.compile(r"\bhttps?://([^\s/\],'\"]{1,300}[^\s/\],'\".:])([^\s\],?#'\"]{0,2000})")
_LONGEST_NAME = 80
_DIGEST_OF_NOTHING = re.compile(r"Checksum was (?:e3b0c44298fc1c149afbf4c8996fb924|sha256-47DEQpj8HBSa)")
_AFTER_AN_EMPTY_FILE = ("Try again later, and check any proxy or mirror between you and the host.",)
_WITHOUT_CREDENTIALS = (
    "If the file is private, add a token for that host there. Or set a --credential_helper.",
    "If it is public, a proxy or the host blocks you: try a mirror.",
)
_FOR_GIT_OVER_SSH = (
    "Load your key (ssh-add), and verify the host once with ssh -T, which puts it in known_hosts. "
    "Or use an https remote.",
)
_FOR_GIT_OVER_HTTPS = (
    "git cannot ask for a password under Bazel. Store one in git's credential helper or in ~/.netrc, "
    "or use an SSH remote. If the repository is public, check its address.",
)
_WITH_DOWNLOADS_OFF = (
    "Put the file in the --distdir or --repository_cache, or allow downloads with --norepository_disable_download.",
)
_FOR_PROXY_LOGIN = (
    "Put them in HTTPS_PROXY, with a colon between them and an @ before the host. "
    "For Basic authentication, add to ~/.bazelrc:",
    "| startup --host_jvm_args=-Djdk.http.auth.tunneling.disabledSchemes=",
)
_FOR_PROXY_REFUSAL = ("Have the host allowed, or add it to NO_PROXY and run bazel shutdown. Or use a mirror.",)
_ADD_TO_OWN_STORE = ("Add your administrator's CA to that store, with keytool -importcert, and run bazel shutdown.",)


@needs_build
def download_transient(suspicion: Suspicion, build: Build) -> Finding | None:
    """A macro's own fail() may say the same, and would say it again."""
    failure = suspicion.failure
    if failure.phase not in (Phase.FETCH, Phase.MODULES) and not _FROM_A_FETCH.search(failure.header):
        return None
    return retry_after_a_pause(build.history[suspicion.remedy.id])


def retry_after_a_pause(retries: int) -> Finding:
    if retries >= len(_PAUSES):
        return Finding([f"it outlasted {retries} retries"])
    return Finding(fix=Fix((Wait(_PAUSES[retries]),), f"the same command again, after {_PAUSES[retries]} s"))


def failed_download(suspicion: Suspicion, source: Source) -> Finding | None:
    """A warning may be all that was pasted. Live, it is about one mirror, and an error follows if it matters."""
    if suspicion.failure.kind is Kind.WARNING and (isinstance(source, Build) or "Remote Cache:" in suspicion.evidence):
        return None
    return Finding(facts=_what_was_fetched(suspicion))


def _what_was_fetched(suspicion: Suspicion) -> dict[str, str]:
    """Of several addresses, Bazel reports the fault of the last."""
    urls = _URL.findall(suspicion.evidence) or _URL.findall(suspicion.failure.text)
    if not urls:
        return {}
    authority, path = urls[-1]
    name = path.rstrip("/.:").rpartition("/")[2]
    return {"host": authority.rpartition("@")[2]} | ({"file": name[:_LONGEST_NAME]} if name else {})


def checksum_mismatch(suspicion: Suspicion, source: Source) -> Finding | None:
    finding = failed_download(suspicion, source)
    if finding and _DIGEST_OF_NOTHING.search(suspicion.evidence):
        facts = {**finding.facts, "why": "what arrived was empty, so the checksum is not at fault"}
        return Finding(facts=facts, advice=_AFTER_AN_EMPTY_FILE)
    if finding and re.search(r"github\.com/\S*/(?:archive|tar\.gz|zip)/", suspicion.evidence):
        why = "GitHub makes such archives on demand, so they change with its tools or when a tag moves"
        return Finding(facts={**finding.facts, "why": why})
    return finding


def download_auth(suspicion: Suspicion, source: Source) -> Finding | None:
    facts = _what_was_fetched(suspicion)
    if "GET returned" not in suspicion.evidence:
        is_https = "Username" in suspicion.evidence
        return Finding(facts=facts, advice=_FOR_GIT_OVER_HTTPS if is_https else _FOR_GIT_OVER_SSH)
    if isinstance(source, SavedLog) or "host" not in facts:
        return Finding(facts=facts)
    path, host = os.environ.get("NETRC") or os.path.expanduser("~/.netrc"), facts["host"].partition(":")[0]
    has_entry = re.search(rf"\bmachine\s+{re.escape(host)}(?!\S)", files.read_text(path))
    if has_entry:
        advice = "Renew that token, or remove it: an old one breaks even public downloads."
        return Finding([f"{path} has an entry for {host}"], facts, advice=[advice])
    return Finding([f"{path} has no entry for {host}"], facts, advice=_WITHOUT_CREDENTIALS)


def download_forbidden(suspicion: Suspicion, source: Source) -> Finding | None:
    is_disabled = "download is disabled" in suspicion.evidence
    flag = "repository_disable_download" if is_disabled else "downloader_config"
    facts = {"flag": f"--{flag}"}
    advice = _WITH_DOWNLOADS_OFF if is_disabled else ()
    options = source.options.named(flag, f"experimental_{flag}") if isinstance(source, Build) else []
    if isinstance(source, SavedLog) or not options:
        return Finding(facts=facts, advice=advice)
    checked = f"{source.origin(options[-1])} sets {options[-1].argument}"
    return Finding([checked], facts, advice=advice, location=location_of(options[-1]))


def proxy_variables(suspicion: Suspicion, source: Source) -> Finding | None:
    if isinstance(source, SavedLog) or suspicion.failure.kind is Kind.WARNING:
        return failed_download(suspicion, source)
    given = [f"{name} is {without_credentials(os.environ[name])}" for name in _PROXY_VARIABLES if os.environ.get(name)]
    return Finding(given or ["no proxy variable is set in this shell"], _what_was_fetched(suspicion))


def proxy(suspicion: Suspicion, source: Source) -> Finding | None:
    finding = proxy_variables(suspicion, source)
    if finding and "407" in suspicion.evidence:
        return Finding(finding.checked, {"why": "it wants a user and a password"}, advice=_FOR_PROXY_LOGIN)
    if finding and "Unable to tunnel" in suspicion.evidence:
        return Finding(finding.checked, {"why": "it refuses to connect to that host"}, advice=_FOR_PROXY_REFUSAL)
    return finding


def tls_untrusted(suspicion: Suspicion, source: Source) -> Finding | None:
    if isinstance(source, SavedLog) or suspicion.failure.kind is Kind.WARNING:
        return failed_download(suspicion, source)
    facts = _what_was_fetched(suspicion)
    jvm_options = source.client.startup.named("host_jvm_args")
    if own := [option for option in jvm_options if "trustStore=" in str(option.argument)]:
        checked = f"{source.origin(own[-1])} names a trust store already, so that one lacks the certificate"
        return Finding([checked], facts, advice=_ADD_TO_OWN_STORE)
    store = next(filter(os.path.isfile, _TRUST_STORES), None)
    if not store:
        return Finding(["this system keeps no trust store for Java"], facts)
    fix = Fix.adding(startup=(f"--host_jvm_args=-Djavax.net.ssl.trustStore={store}",), depends_on=(store,))
    return Finding([f"the system's administrator keeps {store}"], facts | {"store": store}, fix=fix)

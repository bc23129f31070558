"""Checks for remedies/network."""

from __future__ import annotations

import os

from bazelw.catalogue.matching import Suspicion
from bazelw.checks.finding import Finding
from bazelw.checks.source import Build, SavedLog, Source, needs_build
from bazelw.model.change import Fix, Wait
from bazelw.model.failure import Kind
from bazelw.system.masking import without_credentials

_PAUSES = (2, 8, 30)
_PROXY_VARIABLES = ("https_proxy", "HTTPS_PROXY", "http_proxy", "HTTP_PROXY")
_TRUST_STORES = ("/etc/ssl/certs/java/cacerts", "/etc/pki/java/cacerts", "/etc/pki/ca-trust/extracted/java/cacerts")


@needs_build
def download_transient(suspicion: Suspicion, build: Build) -> Finding | None:
    return retry_after_a_pause(build.history[suspicion.remedy.id])


def retry_after_a_pause(retries: int) -> Finding:
    if retries >= len(_PAUSES):
        return Finding([f"it outlasted {retries} retries"])
    return Finding(fix=Fix((Wait(_PAUSES[retries]),), f"the same command again, after {_PAUSES[retries]} s"))


def failed_download(suspicion: Suspicion, source: Source) -> Finding | None:
    """A warning may be all that was pasted. Live, it is about one mirror, and an error follows if it matters."""
    return None if suspicion.failure.kind is Kind.WARNING and isinstance(source, Build) else Finding()


def proxy_variables(suspicion: Suspicion, source: Source) -> Finding | None:
    if isinstance(source, SavedLog) or suspicion.failure.kind is Kind.WARNING:
        return failed_download(suspicion, source)
    given = [f"{name} is {without_credentials(os.environ[name])}" for name in _PROXY_VARIABLES if os.environ.get(name)]
    return Finding(given or ["no proxy variable is set in this shell"])


def tls_untrusted(suspicion: Suspicion, source: Source) -> Finding | None:
    if isinstance(source, SavedLog) or suspicion.failure.kind is Kind.WARNING:
        return failed_download(suspicion, source)
    jvm_options = source.client.startup.named("host_jvm_args")
    if own := [option for option in jvm_options if "trustStore=" in str(option.argument)]:
        return Finding([f"{source.origin(own[-1])} names a trust store already, so that one lacks the certificate"])
    store = next(filter(os.path.isfile, _TRUST_STORES), None)
    if not store:
        return Finding(["this system keeps no trust store for Java"])
    fix = Fix.adding(startup=(f"--host_jvm_args=-Djavax.net.ssl.trustStore={store}",), depends_on=(store,))
    return Finding([f"the system's administrator keeps {store}"], fix=fix)

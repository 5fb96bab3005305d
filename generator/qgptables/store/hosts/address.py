"""A folder, URL or DOI as a user gives it, with its secrets kept apart from what may be shown."""

import os
import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from urllib.parse import unquote, urlsplit
from urllib.request import url2pathname

from qgptables.core.errors import QgpTablesError

DOI_PREFIX = "doi:"
_DOI = re.compile(
    r"(?:doi:?\s*)?(?:https?://)?(?:(?:dx\.|www\.)?doi\.org/|(?:www\.)?zenodo\.org/doi/)?"
    r"(?P<doi>10\.\d{4,9}/[^\s?#]+?)/*(?:[?#].*)?",
    re.IGNORECASE,
)
_ZENODO_RECORD = re.compile(
    r"(?:https?://)?(?:www\.)?(?P<host>(?:sandbox\.)?zenodo\.org)/(?:api/)?records?/(?P<id>\d+)"
    r"(?:[/?#].*)?",
    re.IGNORECASE,
)
_AROUND_A_CITATION = " \t\r\n<>.,;"
_SHARING_TOKEN = re.compile(r"(?<=[?&])token=[^&#]*")  # of a restricted record
_URL = re.compile(r"\s*https?:|.*://", re.IGNORECASE)
_LOGIN_WITHOUT_SCHEME = re.compile(r"[^/\\:]+:[^/\\]*@")
# These choose the server that an s3:// address means.
_S3_SETTINGS = ("AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_S3", "FSSPEC_S3_ENDPOINT_URL", "AWS_PROFILE")


@dataclass(frozen=True)
class Address:
    public: str  # all that may be printed or stored
    login: str = field(default="", repr=False)  # USER:PASSWORD
    query: str = field(default="", repr=False)  # it may be a token

    @classmethod
    def of(cls, given: str | Path) -> "Address":
        text = str(given)
        if os.path.lexists(text) or text.startswith("file:"):
            return cls(text)
        cited = text.strip(_AROUND_A_CITATION)
        if doi := _DOI.fullmatch(unquote(cited)):
            return cls(DOI_PREFIX + doi["doi"])
        if record := _ZENODO_RECORD.fullmatch(cited):
            files = f"https://{record['host'].lower()}/records/{record['id']}/files"
            return cls(files, query="".join(_SHARING_TOKEN.findall(cited)))
        if cited.lower().startswith(DOI_PREFIX):
            raise QgpTablesError(f"{text} is not a DOI, which has the form 10.NUMBER/NAME.")
        if _URL.match(text) or _LOGIN_WITHOUT_SCHEME.match(text):
            return _of_url(text.strip())
        return cls(text)

    def __str__(self) -> str:
        return self.public

    def __truediv__(self, name: str) -> "Address":
        return replace(self, public=f"{self.public.rstrip('/')}/{name}")

    @property
    def is_doi(self) -> bool:
        return self.public.startswith(DOI_PREFIX)

    @property
    def is_record(self) -> bool:
        """Whether this is a record of an archive, which holds one flat release."""
        return self.is_doi or bool(_ZENODO_RECORD.fullmatch(self.public))

    @property
    def is_on_the_web(self) -> bool:
        return self.public.startswith(("http://", "https://", DOI_PREFIX))

    @property
    def with_secrets(self) -> str:
        url = self.public.replace("://", f"://{self.login}@", 1) if self.login else self.public
        return f"{url}?{self.query}" if self.query else url

    @property
    def identity(self) -> str:
        """All that may decide which files are served here. A password does not."""
        user = self.login.partition(":")[0]
        settings = _S3_SETTINGS if self.public.startswith("s3://") else ()
        server = "".join(os.environ.get(name, "") for name in settings)
        return self.public + user + self.query + server


def local_folder(base: Address | str) -> Path | None:
    """Return the folder that `base` names, or None if it is on another machine."""
    text = str(base)
    if text.startswith("file:"):
        return Path(url2pathname(urlsplit(text).path))
    return None if "://" in text or text.startswith(DOI_PREFIX) else Path(text).expanduser()


def _of_url(text: str) -> Address:
    invalid = QgpTablesError(  # which part is the password is not clear, so none is quoted
        "That is not a valid address. Write it as SCHEME://HOST/PATH. Percent-encode the "
        "punctuation of a password, and write any other @ as %40."
    )
    try:
        url = urlsplit(text)
        _ = url.port  # it must be a number
    except ValueError:
        raise invalid from None
    password_is_cut = ":" in url.netloc and "@" in url.path + url.query + url.fragment
    if password_is_cut or not (url.scheme and url.hostname):
        raise invalid
    login, _, host = url.netloc.rpartition("@")
    if login and url.scheme == "s3":
        raise QgpTablesError("Give S3's keys in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.")
    return Address(f"{url.scheme}://{host}{url.path}".rstrip("/"), login, url.query)

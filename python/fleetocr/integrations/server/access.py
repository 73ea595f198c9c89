"""Where the server may listen, and whom it serves."""

import hmac
import ipaddress
import re
from dataclasses import dataclass, field

from starlette.datastructures import Headers

from fleetocr.errors import OptionError
from fleetocr.integrations.server.limits import Refusal


@dataclass(frozen=True, slots=True)
class Access:
    # The numeric address that the server listens on.
    address: str
    token: str | None = field(default=None, repr=False)
    # Whether the operator has said that no token is wanted.
    no_token: bool = False

    def __post_init__(self) -> None:
        if self.token is None:
            if not (self.no_token or _is_loopback(self.address)):
                raise OptionError(
                    f"other machines can reach {self.address}, so it needs a token: set FLEETOCR_TOKEN or "
                    "give --token-file. With --no-token, anyone who can reach it is served"
                )
        elif self.no_token:
            raise OptionError("there is a token, and also --no-token; choose one")
        elif not re.fullmatch("[!-~]+", self.token):
            raise OptionError("the token must be one or more ASCII letters, digits or signs, with no space")

    def refuse_web_pages(self, headers: Headers) -> None:
        """Any page can make a browser post to loopback, and read the answer if its name resolves there."""
        if self.token is not None:
            return
        if "origin" in headers:
            raise Refusal(403, "a server without a token takes no requests from web pages")
        if _is_loopback(self.address) and not _names_loopback(headers.get("host", "localhost")):
            raise Refusal(403, "a server without a token answers only to localhost or a loopback address")

    def require_token(self, headers: Headers) -> None:
        if self.token is None:
            return
        scheme, _, given = headers.get("authorization", "").partition(" ")
        if not (
            scheme.lower() == "bearer" and hmac.compare_digest(given.strip().encode(), self.token.encode())
        ):
            raise Refusal(401, "send the server's token, as `Authorization: Bearer TOKEN`")


def _names_loopback(host: str) -> bool:
    name = re.sub(r":\d*$", "", host).lower()
    return name == "localhost" or _is_loopback(name.removeprefix("[").removesuffix("]"))


def _is_loopback(address: str) -> bool:
    try:
        return ipaddress.ip_address(address).is_loopback
    except ValueError:
        return False

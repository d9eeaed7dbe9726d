"""The files with which a study proves itself to a Dask cluster, and the cluster to it."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from uncheese.errors import UsageError


@dataclass(frozen=True)
class Tls:
    """The TLS files for a cluster. What is left out comes from Dask's own configuration."""

    ca_file: str | PathLike[str] | None = None
    cert: str | PathLike[str] | None = None
    key: str | PathLike[str] | None = None

    def settings(self) -> dict[str, str]:
        """Returns the files under Dask's names for them."""
        files = {
            "tls_ca_file": self.ca_file,
            "tls_client_cert": self.cert,
            "tls_client_key": self.key,
        }
        for file in filter(None, files.values()):
            if not Path(file).is_file():
                raise UsageError(f"There is no TLS file at {file}. Check the path.")
        return {name: str(file) for name, file in files.items() if file}

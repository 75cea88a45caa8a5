"""What the trial model needs on disk: llama.cpp, and a GGUF file."""

import hashlib
import importlib.util
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import httpx2
from django.conf import settings

from raiz.trial.problems import CannotServe, TrialProblem

LLAMA_CPP = "xllamacpp==2026.10.11549"  # The extra `local` in pyproject.toml.
CHUNK = 1 << 20


def folder() -> Path:
    path = settings.DATA_DIR / "trial-model"
    path.mkdir(exist_ok=True)
    return path


def library_folder() -> Path:
    return folder() / LLAMA_CPP.replace("==", "-")


def has_llama_cpp() -> bool:
    return library_folder().exists() or importlib.util.find_spec("xllamacpp") is not None


def install_llama_cpp() -> None:
    """Into the data folder, because the environment that Raíz runs in may be read-only or shared."""
    with tempfile.TemporaryDirectory(dir=folder()) as scratch:
        draft = Path(scratch, "library")
        options = ["--quiet", "--disable-pip-version-check", "--no-deps", "--only-binary=:all:", f"--target={draft}"]
        pip = subprocess.run([sys.executable, "-m", "pip", "install", *options, LLAMA_CPP], stdin=subprocess.DEVNULL)
        if pip.returncode:
            raise CannotServe(TrialProblem.INSTALL)
        draft.rename(library_folder())


def check_gguf(path: Path) -> None:
    try:
        with path.open("rb") as file:
            if file.read(4) == b"GGUF":
                return
    except OSError:
        pass
    raise CannotServe(TrialProblem.FILE, path)


@dataclass(frozen=True)
class PublishedModel:
    """One exact file on Hugging Face.

    `hf_hub_download` (huggingface-hub 2.8) would not do: after an interruption it fetches the whole file again, which
    here is 2.5 GB, and over plain HTTP it does not check the file's hash.
    """

    title: str
    licence: str
    repository: str
    revision: str
    file_name: str
    size: int
    sha256: str

    @property
    def path(self) -> Path:
        return folder() / self.file_name

    @property
    def gigabytes(self) -> float:
        return round(self.size / 1e9, 1)

    def download(self) -> Iterator[int]:
        """Yields how many bytes are on disk. It goes on from where an earlier download stopped."""
        part = self.path.with_suffix(".part")
        try:
            part.touch()
            if (missing := self.size - part.stat().st_size) > shutil.disk_usage(part).free:
                raise CannotServe(TrialProblem.DISK, folder())
            if missing > 0:
                yield from self._fetch_into(part)
        except httpx2.HTTPStatusError as refusal:
            raise CannotServe(TrialProblem.DOWNLOAD, f"HTTP {refusal.response.status_code}") from None
        except (httpx2.HTTPError, httpx2.InvalidURL) as fault:
            raise CannotServe(TrialProblem.DOWNLOAD, type(fault).__name__) from None
        except OSError as fault:
            raise CannotServe(TrialProblem.DISK, fault) from None
        with part.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
        if digest != self.sha256:
            part.unlink()
            raise CannotServe(TrialProblem.DAMAGED)
        part.rename(self.path)

    def _fetch_into(self, part: Path) -> Iterator[int]:
        url = f"{settings.HF_ENDPOINT}/{self.repository}/resolve/{self.revision}/{self.file_name}"
        rest = {"Range": f"bytes={part.stat().st_size}-"}
        with httpx2.stream("GET", url, headers=rest, follow_redirects=True, timeout=60) as response:
            response.raise_for_status()
            with part.open("ab" if response.status_code == httpx2.codes.PARTIAL_CONTENT else "wb") as file:
                for chunk in response.iter_bytes(CHUNK):
                    file.write(chunk)
                    if file.tell() > self.size:
                        break
                    yield file.tell()


DEFAULT_MODEL = PublishedModel(
    title="Qwen3 4B",
    licence="Apache-2.0",
    repository="Qwen/Qwen3-4B-GGUF",
    revision="bc640142c66e1fdd12af0bd68f40445458f3869b",
    file_name="Qwen3-4B-Q4_K_M.gguf",
    size=2_497_280_256,
    sha256="7485fe6f11af29433bc51cab58009521f205840f5b4ae3a32fa7f92e8534fdf5",
)

"""What a file is, by its extension. Only the types listed here are ever linked."""

import re


def _extensions(names: str) -> frozenset[str]:
    return frozenset(f".{name}" for name in names.split())


VIDEO = _extensions(
    "mkv mp4 avi m4v mov wmv mpg mpeg ts m2ts mts webm flv ogm ogv divx rmvb rm 3gp asf vob"
)
SUBTITLE = _extensions("srt ass ssa vtt sub idx sup smi sami mks")
AUDIO = _extensions("mka ac3 eac3 dts dtshd thd aac flac m4a mp3 opus ogg wav")
MUSIC = _extensions("mp3 flac wav ogg m4a")
"""Audio that is more often a song than a dub."""
DISC = _extensions("bdmv clpi mpls m2ts ssif bdjo ifo bup vob")
IMAGE = _extensions("iso")
PROGRAM = _extensions("exe lnk scr com bat cmd msi pif vbs js jse wsf ps1 hta apk jar")
_ARCHIVE = re.compile(r"\.(?:rar|zipx?|7z|arj|tar|gz|[rz]\d\d|\d{3})")


def split_extension(name: str) -> tuple[str, str]:
    """The extension comes in lower case, with its dot."""
    stem, dot, extension = name.rpartition(".")
    return (stem, f".{extension.lower()}") if dot and "/" not in extension else (name, "")


def is_archive(extension: str) -> bool:
    return _ARCHIVE.fullmatch(extension) is not None

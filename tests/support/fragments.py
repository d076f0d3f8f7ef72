"""Hypothesis strategies that put texts together from the pieces that our parsers look for."""

from hypothesis import strategies as st

MAGNET_PIECES = [
    *("magnet:?", "MAGNET%3A%3F", "xt=urn:btih:", "xt=urn:btmh:1220", "ab" * 20, "cd" * 32),
    *("magnet:?xt=urn:btih:" + "ab" * 20, "&", "&amp;", "dn=", "tr=", "xl=", "so=", "x.pe=", "%"),
    *("%D0", "%25", "http://", "[", "]", "(", ")", " ", "\n", "@", "/", "'>", "\ud800", "\0"),
]
NAME_PIECES = [
    *("Salt Road", "Copper.Light", "Медный свет", "题目", "S01", "E02", "s1e3", "1x02", "01", "2"),
    *("101", "2021", "1080p", "BluRay", "Season ", "сезон", "серия", " из ", "第", "十", "话"),
    *("Part ", "CD1", "cd2", "OVA", "Sample", "Extras", "BDMV", "VIDEO_TS", "RUS Sound", "rus"),
    *("forced", "[Group]", "2020.01.02", "CON", "..", "²", "٣", "ß", "İ", "я" * 130, "{title}"),
    *" .-_/\\[]():|,+~?*\0\n",
]


def texts_of(pieces, most=14):
    piece = st.one_of(st.sampled_from(pieces), st.sampled_from(pieces), st.text(max_size=3))
    return st.lists(piece, max_size=most).map("".join)


names = texts_of(NAME_PIECES)

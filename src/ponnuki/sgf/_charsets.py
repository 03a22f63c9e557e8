"""Guesses the charset of a few names, which is too little text for general detectors.

Each charset has a rough model: classes of characters, with each class's share of real text and its size.
"""

from __future__ import annotations

import math
import re

# Files that name a national standard often use its vendor's extensions.
SUPERSETS = {"gb2312": "gb18030", "gbk": "gb18030", "shift_jis": "cp932", "euc_kr": "cp949", "big5": "cp950"}

_JAPANESE = (
    "euc_jp",
    [(rb"[\xa4\xa5].", 0.35, 170), (rb"[\xb0-\xcf].", 0.55, 2965), (rb"[\xa1-\xa3].", 0.08, 200)],
)
# For each charset: the codec whose byte order groups its characters by frequency, and the classes.
_MODELS: dict[str, tuple[str, list[tuple[bytes, float, int]]]] = {
    "cp1252": (
        "cp1252",
        [(rb"[\xdf-\xfc]", 0.8, 20), (rb"[\xc0-\xdc]", 0.05, 28), (rb"[\x80-\xff]", 0.1, 70)],
    ),
    "gb18030": (
        "gb2312",
        [(rb"[\xb0-\xd7].", 0.9, 3755), (rb"[\xa1-\xa3].", 0.07, 200), (b"..", 0.02, 3000)],
    ),
    "cp932": _JAPANESE,
    "cp949": ("euc_kr", [(rb"[\xb0-\xc8].", 0.04, 1500), (rb"[\xa1-\xa3].", 0.03, 200), (b"..", 0.02, 4888)]),
    "cp950": ("big5", [(rb"[\xa4-\xc5].", 0.9, 5401), (rb"[\xa1\xa2].", 0.07, 200), (b"..", 0.02, 7652)]),
    "euc_jp": _JAPANESE,
    "cp1251": ("cp1251", [(rb"[\xe0-\xff]", 0.85, 28), (rb"[\xc0-\xdf]", 0.1, 32)]),
    "utf-8": ("utf-8", [(rb"(?!\xef\xbf\xbd)...?", 0.9, 5000)]),
}
# Most bytes of a Chinese name also spell Hangul, so these tell them apart: surnames, the usual parts of given
# names, and words of the game.
_COMMONEST = {
    "cp949": (
        "김이박최정강조윤장임한오서신권황안송류유전홍고문양손배백허남심노하곽성차주우구민진나지엄변채원천방공"
        "현함염여추도소석선설마길연위표명기반라왕금옥육인맹제모탁국어은편용예경봉사부가복태목형피두감루호영수"
        "준훈철희재상동종승세돌창환규혁범근일광병형중빈식열완욱운웅익찬치택필학해혜화효흠미숙순아자림래단급초"
        "흑집계시간분읽대바둑리그회결선본프로년월의에는을를다니요합습입있없것게면만과와으서때좋"
    ),
    "gb18030": (
        "王李张刘陈杨黄赵吴周徐孙马朱胡郭何林高罗郑梁谢宋唐许邓韩冯曹彭曾肖田董潘袁蔡蒋余于杜叶程魏苏吕丁任卢"
        "姚沈钟姜崔谭陆范汪廖石金韦贾夏付方邹熊白孟秦邱侯江尹薛段雷龙黎史陶贺毛顾孔常古柯聂俞连辜芈檀柁朴党江"
        "海峰力洁杰昊平卫春晓斌伟明华国文东军强勇刚辉建成龙飞波鹏涛浩宇俊豪廷桓昌镐世鹤洋笑越时新光大小一子清"
        "初二三四五六七八九十级黑胜负中盘目半手棋围赛杯第届轮局年月日的是不了在有"
    ),
}
_COMMONEST_SHARE = 0.6
_ASCII = math.log(1 / 30)
_UNLIKELY = math.log(1e-7)
_ODD_NEIGHBORS = {"cp1252": "[^\0-\x7f](?=[^\0-\x7f])", "cp1251": "[A-Za-z][^\0-\x7f]|[^\0-\x7f][A-Za-z]"}
_SAMPLE_RUN = re.compile(rb"[A-Za-z]?(?:[\x80-\xff][\x30-\x7e]?){1,400}")
_SAMPLE_BYTES = 2000


def by_likelihood(data: bytes, declared: str | None) -> list[str]:
    """Return charsets, the likeliest first."""
    sample = b""
    for run in _SAMPLE_RUN.finditer(data):
        sample += run[0] + b" "
        if len(sample) > _SAMPLE_BYTES:
            break
    # Much GB2312 is also valid in these, which are rarer in records.
    priors = {"euc_jp": -5, "cp949": -3.5, "cp1251": -3, declared: 6}
    if declared == "cp1252":
        priors[declared] = 60  # only a sentence or so that no European language could have outweighs it
    return sorted(_MODELS, key=lambda codec: -priors.get(codec, 0) - _log_likelihood(sample, codec))


def _log_likelihood(sample: bytes, codec: str) -> float:
    text, (ordering, classes) = sample.decode(codec, "replace"), _MODELS[codec]
    total = -4.0 * len(re.findall(_ODD_NEIGHBORS[codec], text)) if codec in _ODD_NEIGHBORS else 0.0
    for character in text:
        encoded = character.encode(ordering, "ignore")
        if character.isascii():
            total += _ASCII
        elif character in _COMMONEST.get(codec, ""):
            total += math.log(_COMMONEST_SHARE / len(_COMMONEST[codec]))
        elif codec == "cp949" and len(encoded) == 2 and _is_common_hangul(character):
            total += math.log(0.15 / 600)
        else:
            shares = (
                share / size for pattern, share, size in classes if re.fullmatch(pattern, encoded, re.S)
            )
            total += math.log(share) if (share := next(shares, 0)) else _UNLIKELY
    return total


def _is_common_hangul(character: str) -> bool:
    """Tell whether a syllable has no doubled initial, and one of the seven usual endings."""
    initial, rest = divmod(ord(character) - 0xAC00, 588)
    return 0 <= initial < 19 and initial not in (1, 4, 8, 10, 13) and rest % 28 in (0, 1, 4, 8, 16, 17, 21)

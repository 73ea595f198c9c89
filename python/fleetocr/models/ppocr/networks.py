"""The official PP-OCR networks, pinned by revision and hash."""

from fleetocr.models.specs import FileSpec, NetworkSpec, Shortcuts


def _official(
    name: str, revision: str, onnx: str, config: str, shortcuts: Shortcuts | None = None
) -> NetworkSpec:
    files = FileSpec("inference.onnx", onnx), FileSpec("inference.yml", config)
    return NetworkSpec(name, f"PaddlePaddle/{name}_onnx", revision, *files, shortcuts or Shortcuts())


TINY_DETECTOR = _official(
    "PP-OCRv6_tiny_det",
    revision="2ba1506c0380b8f0b03dd142459aac66d4421f6c",
    onnx="193bab7a04fca699a6c82e6abb5b81bdb28177f0abd4062552b04908dafb19f8",
    config="3ac018be6f97499a08faa3bbdeb33640968d9307f6736d152902747a9f259593",
    shortcuts=Shortcuts(fused=True),
)
TINY_RECOGNIZER = _official(
    "PP-OCRv6_tiny_rec",
    revision="2612ab37152ae0a677521bae4e1e3d4fb4cf7c30",
    onnx="9ef676d6ed3c88256a2d92c640c44f25b0c40947e111b14b8be8f594091563e6",
    config="66170210bad538e83fff3c4a3867e547d6bf20b50d64b20347c4b913f3034ea1",
    shortcuts=Shortcuts(fused=True, stretch=0.85, lead_over_ideographs=6.2),
)
SMALL_DETECTOR = _official(
    "PP-OCRv6_small_det",
    revision="28fe5895c24fd108c19eb3e8479f4ab385fbfc62",
    onnx="d73e0058b7a8086bbd57f3d10b8bcd4ff95363f67e06e2762b5e814fe9c9410e",
    config="193f435274bf9f0b5f71a929bbfbcf148282df7e633b34e7c373e8f44741b516",
    shortcuts=Shortcuts(fused=True),
)
SMALL_RECOGNIZER = _official(
    "PP-OCRv6_small_rec",
    revision="b8f84f0b80c529de40b4fbb3544b84fa7233a513",
    onnx="5435fd747c9e0efe15a96d0b378d5bd157e9492ed8fd80edf08f30d02fa24634",
    config="ab078671bb49f06228eadccd34f1bb501e157f7a047095ffb943ba81512c77d1",
    shortcuts=Shortcuts(fused=True, lead_over_ideographs=8.5),
)
MEDIUM_DETECTOR = _official(
    "PP-OCRv6_medium_det",
    revision="61323801669c338b7891481ec7bac61ce31b576a",
    onnx="eb13b44b25bb36f89528b68720af8a61d9cf381176107f465db1757b65d086e1",
    config="7298d5ead546584af2504d03355f881ac7a7bc0eb1e282d3e159277c1d0af871",
)
MEDIUM_RECOGNIZER = _official(
    "PP-OCRv6_medium_rec",
    revision="50c7eacafc52fa7bcf4194e8cd08e46f8558504b",
    onnx="9c09abf0957f7968c7586464b7397b84ad2387a0497a351af40e9acc71b673ba",
    config="991b700facf5b50a7de193468207d5f4255b538dde0d312ae3b7c7a9b6873129",
)
# These share one architecture, whose shortcuts were measured on PP-OCRv5_mobile_rec.
_V5_MOBILE = Shortcuts(fused=True)
KOREAN_RECOGNIZER = _official(
    "korean_PP-OCRv5_mobile_rec",
    revision="5c6f574b8e2230adf4287b33e736d71b9fabd28e",
    onnx="92f0b7785e64fc9090106a241cf4c1eb97472824558272751b88a2a4476d3a08",
    config="f757fa1c40e99edcf27e9cce879b93eb2a51fa46f5ef39095689b8c37dd75998",
    shortcuts=_V5_MOBILE,
)
EAST_SLAVIC_RECOGNIZER = _official(
    "eslav_PP-OCRv5_mobile_rec",
    revision="9a32171fc5718746875e1a261818884517975013",
    onnx="b3018ef2b09a0250b6e0c8e871c927098363e5fd4df890cc68e8358eb0aaf1bd",
    config="025039bac23eb4a308efcefa4d58eab3af440767815c6ba6938468bf6353ee5a",
    shortcuts=_V5_MOBILE,
)
CYRILLIC_RECOGNIZER = _official(
    "cyrillic_PP-OCRv5_mobile_rec",
    revision="2cef88145434beb8afa9dd82d77d799eb1ad7b29",
    onnx="5371ee1ddaa7983cc62d0818d99e982b6804638c85e4f960d59a574094e172e5",
    config="5c76cc91fa98410178a09f498db10050d0ec1634a660053d3005ab7be581f501",
    shortcuts=_V5_MOBILE,
)
DEVANAGARI_RECOGNIZER = _official(
    "devanagari_PP-OCRv5_mobile_rec",
    revision="251aec19e36739540d35e2cc943f6aa7503b98e5",
    onnx="cb789212ce96c69d3e74728ae4309d179281d68cb3945d0616b67cafab41c986",
    config="9bd172dd26440c8ce94d1cde5d5baea6aefdc7cf3c5c8492e0beedef656d4e54",
    shortcuts=_V5_MOBILE,
)
THAI_RECOGNIZER = _official(
    "th_PP-OCRv5_mobile_rec",
    revision="1d4adbbafb1034a2fd6618498575b81ea7b69f69",
    onnx="27618be66018f8598ac0a526a593f9f1cebf794e7eded93428e8fb016e537f5f",
    config="f6ba7fefc38ca1ff398ddafa75d67d16e0b3757c4e6c833adffee98a981766c9",
    shortcuts=_V5_MOBILE,
)
GREEK_RECOGNIZER = _official(
    "el_PP-OCRv5_mobile_rec",
    revision="8152b89d2ee0e1d4c92decab75fe75e5e3d836b6",
    onnx="2acf17fcaea2bc81b878e311e6263b8885f48bb03796f75f9f30ed3242bbaa6d",
    config="17d85b2fe2d2f24cd4ab07bcbc33e0c126859b956ced36e281dc65e2d0c1f0bf",
    shortcuts=_V5_MOBILE,
)
TAMIL_RECOGNIZER = _official(
    "ta_PP-OCRv5_mobile_rec",
    revision="0db89798af0d5218fad9ea7ace0557526e9077f1",
    onnx="c6d2b682d2a0ea4cb1fccdba295976f93fd439964d16cdc666cadef531accbee",
    config="88a28f5a1bb30cabe38a0985cb5e6619fa4f0c7c78e57a08274674228c5219a6",
    shortcuts=_V5_MOBILE,
)
TELUGU_RECOGNIZER = _official(
    "te_PP-OCRv5_mobile_rec",
    revision="f1197c83430241c58c64b0952b3a80366d04eeba",
    onnx="8238bfc46d4cffe720ed6706e3842802467343497428693ff2bfb4e6b3caa36b",
    config="acebbe53f1831bf28ddfed75aedf58225d7aa5d09100c1d5a9140a2a53b137ce",
    shortcuts=_V5_MOBILE,
)

import json

import pytest

from reconcilers.resource import dumping
from xplane_admin.audit.trail import RequestRefusedError
from xplane_admin.changes.manifests import documents

HEAD = "apiVersion: example.org/v1\nkind: App\nmetadata:\n  name: web\n"
TEXT = HEAD + "spec:\n  note: |\n    café\n    two\n"
OBJECT = {
    "apiVersion": "example.org/v1",
    "kind": "App",
    "metadata": {"name": "web"},
    "spec": {"note": "café\ntwo\n"},
}
LIST = {"apiVersion": "v1", "kind": "List", "items": [OBJECT]}
SCALARS = [
    "2024-01-02",
    "2024-01-02T03:04:05Z",
    "12:30:45",
    "y",
    "N",
    "on",
    "Off",
    "yEs",
    "~",
    "Null",
    "0755",
    "0o17",
    "089",
    "0x1F",
    "0b11",
    "1_000",
    "1e3",
    "1.0",
    "1.10",
    ".5",
    "+1",
    "1.2.3",
    "1e999",
    "=",
    "0x",
    "_1",
    "9007199254740993",
]


def objects(manifest):
    return [document.object for document in documents.read(manifest)]


@pytest.mark.parametrize(
    "saved",
    [
        TEXT.encode("utf-8-sig"),
        TEXT.replace("\n", "\r\n").encode("utf-16"),
        ("\ufeff" + TEXT).encode("utf-16-be"),
        json.dumps(OBJECT, indent="\t").encode("utf-16"),
        "\ufeff" + TEXT.replace("\n", "\r\n"),
        f"# from a chart\n---\n---\n{TEXT}...\n---\n# nothing\n",
        json.dumps(OBJECT, indent="\t"),
        json.dumps([OBJECT]),
        json.dumps(LIST),
        dumping.dump(LIST),
        OBJECT,
    ],
    ids=lambda saved: ascii(saved)[:20],
)
def test_a_manifest_reads_the_same_however_it_was_saved(saved):
    assert objects(saved) == [OBJECT]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_that_each_have_a_byte_order_mark_can_be_joined(encoding):
    joined = (TEXT + "---\n").encode(encoding) + TEXT.encode(encoding)
    assert objects(joined) == [OBJECT, OBJECT]


def test_json_may_come_in_a_stream_and_escape_an_emoji():
    obj = OBJECT | {"spec": {"note": "🙂"}}
    assert objects(f"{json.dumps(obj)}\n{json.dumps(obj)}\n") == [obj, obj]


def test_values_mean_what_they_mean_to_kubectl(cluster):
    text = HEAD + "spec:\n  values:\n" + "".join(f"  - {word}\n" for word in SCALARS)
    text += "  base: &b {a: 1, b: 2}\n  more: {a: 0, <<: *b, b: 3}\n  keys: {on: 1, 80: 2}\n"
    theirs = cluster.kubectl("label", "--local", "-f-", "-ojson", "a=b", input=text)
    assert json.dumps(objects(text)[0]["spec"], sort_keys=True) == json.dumps(
        json.loads(theirs)["spec"], sort_keys=True
    )


def test_what_is_dumped_reads_back_the_same():
    obj = OBJECT | {"spec": {word: word for word in [*SCALARS, "", "<<", " a\n\tb ", ".inf"]}}
    assert objects(dumping.dump(obj)) == [obj]


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))
TOWER = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(60))
BROKEN = {
    "Line 6: found character that cannot start any token": HEAD + "spec:\n\ta: hunter2\n",
    "Line 7: the key 'a' is already on line 6": HEAD + "spec:\n  a: hunter2\n  a: 2\n",
    "Line 3: the key 'a' is already on line 2": '{\n"a": "hunter2",\n"a": 2}',
    "Put a line of --- between": HEAD + HEAD,
    "Line 5: found unexpected end of stream": HEAD + 'password: "hunter2\n',
    "Line 5: an alias has no anchor": HEAD + "password: *hunter2\n",
    "Line 5: this tag is not supported": HEAD + "password: !hunter2\n",
    "Line 5: a key must be text": HEAD + "a: {{ .Values.a }}\n",
    "Line 5: it holds a control character": HEAD + "a: \0\n",
    "Line 5: this is not UTF-8": HEAD.encode() + b"a: caf\xe9\n",
    "Line 5: this is not UTF-16": HEAD.encode("utf-16") + b"\x00\xd8a\x00",
    "Line 1: it holds half a surrogate": '{"a": "\\ud800"}',
    "Line 6: the object has no apiVersion": HEAD + "---\nkind: App\n",
    "Line 4: metadata.name must be text": HEAD.replace("web", "a/b"),
    "Line 6: 'v' in metadata.labels must be text": HEAD + "  labels:\n    v: 1.0\n",
    "Line 1: expected an object": "hunter2",
    "JSON takes no comments": "// saved\n" + json.dumps(OBJECT, indent=2),
    "Remove the Markdown fence": f"```yaml\n{HEAD}```",
    "no-break spaces": HEAD.replace(": ", ":\xa0", 1),
    "holds no object": "# nothing\n",
    "Line 1: it is nested more than 50": "[" * 100_000,
    "Line 50: it is nested more than 50": TOWER,
    "with its aliases expanded": BOMB,
    "2,097,152 characters": f"a: &a {'x' * 500_000}\nb: [*a, *a, *a, *a, *a]",
    "more than 100 objects": "---\n".join([HEAD] * 101),
    "1,048,576 bytes at most": "#" * (1024 * 1024 + 1),
}


@pytest.mark.parametrize("expected", BROKEN)
def test_a_broken_manifest_gets_its_line_and_cause_and_no_value(expected):
    with pytest.raises(RequestRefusedError) as caught:
        documents.read(BROKEN[expected])
    assert expected in str(caught.value)
    assert "hunter2" not in str(caught.value)

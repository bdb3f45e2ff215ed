"""`--encoder`, with the real Xenova/all-MiniLM-L6-v2."""

import json
import shutil
import socket
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import classbook
from classbook.classify.learners import encoder as encoder_module
from classbook.classify.learners.encoder import Encoder
from classbook.classify.learners.encoder_network import Network
from classbook.classify.learners.encoder_recipe import PROMPTS

hub = pytest.importorskip("huggingface_hub")

NAME = "Xenova/all-MiniLM-L6-v2"
CARD = ["This is an example sentence", "Each sentence is converted"]
TRAINING = {
    "food": ["the soup was cold", "a tasty pasta dish", "we ate fresh bread", "my steak is burnt"],
    "money": ["the loan was repaid", "a late tax bill", "we owe much rent", "my salary is low"],
}
NEW = "text\nspicy noodles for dinner\nmortgage interest rates\n"  # no word of theirs is known


@pytest.fixture(scope="module")
def minilm():
    try:
        return Encoder.named(NAME)
    except classbook.InputError as error:
        if "model hub" not in str(error):
            raise
        pytest.skip(str(error))


@pytest.fixture(scope="module")
def snapshot(minilm):
    return Path(hub.hf_hub_download(NAME, "tokenizer.json", revision=minilm.revision)).parent


@pytest.fixture
def folder(snapshot, tmp_path):
    """A user's own copy of the encoder."""
    copy = tmp_path / "minilm"
    copy.mkdir()
    shutil.copy(snapshot / "tokenizer_config.json", copy)
    shutil.copy(snapshot / "tokenizer.json", copy)
    (copy / "model.onnx").symlink_to(snapshot / "onnx" / "model.onnx")
    return copy


@pytest.fixture
def files(write):
    rows = [f"{text},{label}\n" for label in TRAINING for text in TRAINING[label]]
    write("train.csv", "text,label\n" + "".join(rows))
    write("new.csv", NEW)


@pytest.fixture
def batches(monkeypatch):
    """Record the shape of each batch that the network runs."""
    shapes, run = [], Network._run
    monkeypatch.setattr(Network, "_run", lambda self, x: shapes.append(x.shape) or run(self, x))
    return shapes


def token_states(snapshot, texts):
    """Run the network as its card does: padded, masked, and cut at 256 word pieces."""
    from onnxruntime import InferenceSession
    from tokenizers import Padding, Tokenizer, Truncation

    tokeniser = Tokenizer.from_file(str(snapshot / "tokenizer.json")).compile()
    encodings = tokeniser.encode_batch(texts, padding=Padding(), truncation=Truncation(256))
    ids, mask = (np.array([getattr(e, a) for e in encodings]) for a in ("ids", "attention_mask"))
    feed = {"input_ids": ids, "attention_mask": mask, "token_type_ids": 0 * ids}
    return InferenceSession(snapshot / "onnx" / "model.onnx").run(None, feed)[0] * mask[..., None]


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def test_vectors_follow_the_cards_recipe_up_to_its_256_word_pieces(minilm, snapshot):
    texts = [*CARD, "Hi", "rain " * 130 + "music " * 124]
    expected = unit(token_states(snapshot, texts).sum(axis=1))
    assert minilm.vectors(texts) == pytest.approx(expected, abs=1e-5)


def test_quantised_weights_give_the_numbers_printed_on_the_card(minilm, tmp_path):
    for name in ("tokenizer.json", "onnx/model_quantized.onnx"):
        hub.hf_hub_download(NAME, name, revision=minilm.revision, local_dir=tmp_path)
    printed = [[0.0459, 0.0733, 0.0540], [0.0819, 0.1076, -0.0132]]
    vectors = Encoder.named(str(tmp_path)).vectors(CARD)
    assert vectors[:, :3] == pytest.approx(np.array(printed), abs=0.02)


def test_a_models_own_pooling_and_window_are_followed(folder, snapshot, batches):
    (folder / "1_Pooling").mkdir()
    (folder / "1_Pooling" / "config.json").write_text('{"pooling_mode_cls_token": true}')
    (folder / "sentence_bert_config.json").write_text('{"max_seq_length": 12}')
    vectors = Encoder.named(str(folder)).vectors([*CARD, "rain " * 30])
    assert vectors[:2] == pytest.approx(unit(token_states(snapshot, CARD)[:, 0]), abs=1e-5)
    assert batches[-1] == (3, 12)


def put(folder, name, content):
    (folder / name).parent.mkdir(exist_ok=True)
    (folder / name).write_text(json.dumps(content))


def with_modules(folder, *kinds):
    modules = [
        {"path": f"{j}_{kind}" if j else "", "type": f"sentence_transformers.models.{kind}"}
        for j, kind in enumerate(["Transformer", *kinds])
    ]
    put(folder, "modules.json", modules)


@pytest.mark.parametrize("pools_prompt", [True, False])
def test_a_models_prompt_pooling_and_dense_layer_are_followed(pools_prompt, folder, snapshot):
    from safetensors.numpy import save_file

    weight = np.random.default_rng(0).normal(0, 0.05, (8, 768)).astype(np.float32)
    with_modules(folder, "Pooling", "Dense", "Normalize")
    pooling = {"pooling_mode": ["cls", "mean"], "include_prompt": pools_prompt}
    put(folder, "1_Pooling/config.json", pooling)
    put(folder, "2_Dense/config.json", {"activation_function": "torch.nn.modules.activation.Tanh"})
    save_file(
        {"linear.weight": weight, "linear.bias": weight[:, 0].copy()},
        folder / "2_Dense/model.safetensors",
    )
    put(folder, PROMPTS, {"prompts": {"query": "query: "}, "default_prompt_name": "query"})
    [states] = token_states(snapshot, [f"query: {CARD[0]}"])
    pooled = states if pools_prompt else states[3:]  # [CLS], query and the colon
    expected = np.tanh(weight @ np.r_[states[0], pooled.mean(axis=0)] + weight[:, 0])
    assert Encoder.named(str(folder)).vectors(CARD)[:1] == pytest.approx(
        unit(expected[None]), abs=1e-5
    )


def test_a_model_that_asks_for_lower_case_gets_it(folder):
    tokeniser = json.loads((folder / "tokenizer.json").read_text("utf-8"))
    tokeniser["normalizer"]["lowercase"] = False
    put(folder, "tokenizer.json", tokeniser)
    texts = ["Where Is My Card", "where is my card"]
    put(folder, "sentence_bert_config.json", {"do_lower_case": True})
    assert np.allclose(*Encoder.named(str(folder)).vectors(texts))
    assert not np.allclose(*Encoder(str(folder), whole=True).vectors(texts))  # a stored one


def test_a_step_that_cannot_be_followed_is_named(folder):
    put(folder, PROMPTS, {"prompts": {"query": "query: ", "document": ""}})
    with pytest.warns(UserWarning, match="prompts 'query', and none is used"):
        Encoder.named(str(folder))
    for kind in ("LSTM", "Dense"):
        with_modules(folder, "Pooling", kind)
        with pytest.raises(classbook.InputError, match=kind):
            Encoder.named(str(folder))


def test_an_older_model_encodes_as_it_did(folder, minilm):
    put(folder, "1_Pooling/config.json", {"pooling_mode": "cls"})
    older = Encoder(str(folder))
    older.open(older.name, download=False)
    put(folder, PROMPTS, {"prompts": {"query": "query: "}, "default_prompt_name": "query"})
    stored = Encoder(older.name, None, older.checksum, older.width)
    assert stored.vectors(CARD) == pytest.approx(minilm.vectors(CARD), abs=1e-6)


def test_the_end_of_a_long_document_counts(minilm):
    start, ends = "The committee met again on Monday. " * 40, ["football match. ", "piano sonata. "]
    documents = minilm.vectors([start + end * 80 for end in ends])
    similarity = documents @ minilm.vectors(ends).T
    assert (similarity.diagonal() > similarity[::-1].diagonal() + 0.1).all()


def test_batches_are_in_order_of_length_and_blanks_need_none(minilm, batches):
    vectors = minilm.vectors(["one two three", "four", " ", "five six", "seven", "four", "\x00"])
    assert batches == [(2, 3), (1, 4), (1, 5)]
    assert not vectors[[2, 6]].any() and np.array_equal(vectors[1], vectors[5])


def test_from_the_hub_to_predictions_by_meaning(minilm, files, cli, monkeypatch):
    assert "pretrained encoder" not in cli("fit", "train.csv", "-o", "m", "--encoder", NAME).err
    assert Path("m").stat().st_size < 100_000
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("a download"))
    lines = cli("predict", "m", "new.csv", "--why").out.splitlines()
    assert [line.split(",")[0] for line in lines[1:]] == ["food", "money"]
    assert "noodles" in lines[1] and "mortgage" in lines[2]
    facts = json.loads(cli("explain", "m", "--json").out)["encoder"]
    assert (facts["name"], facts["revision"]) == (NAME, minilm.revision)


def test_evaluate_encodes_each_text_once(folder, files, cli, batches):
    cli("evaluate", "train.csv", "--encoder", folder)
    assert sum(texts for texts, _ in batches) == 1 + 8  # one letter, to measure the width


def test_someone_elses_model_downloads_only_when_told(minilm, files, cli, monkeypatch, tmp_path):
    cli("fit", "train.csv", "-o", "m", "--encoder", NAME)
    expected = cli("predict", "m", "new.csv", "--probabilities").out
    monkeypatch.setattr(hub.constants, "HF_HUB_CACHE", str(tmp_path / "their cache"))
    assert f"--encoder {NAME}" in cli("predict", "m", "new.csv", status=1).err
    assert not (tmp_path / "their cache").exists()
    assert cli("predict", "m", "new.csv", "--probabilities", "--encoder", NAME).out == expected


def test_a_folder_may_move_but_not_change(folder, files, cli):
    cli("fit", "train.csv", "-o", "m", "--encoder", "minilm")
    expected = cli("predict", "m", "new.csv", "--probabilities").out
    moved = folder.rename("elsewhere")
    assert f"folder {folder.resolve()}" in cli("predict", "m", "new.csv", status=1).err
    assert cli("predict", "m", "new.csv", "--probabilities", "--encoder", moved).out == expected
    (moved / "sentence_bert_config.json").write_text('{"max_seq_length": 12}')
    error = cli("predict", "m", "new.csv", "--encoder", moved, status=1).err
    assert "not this model's encoder" in error


def test_what_cannot_use_an_encoder_says_so(files, cli, people, write, monkeypatch):
    def refusal(data, *flags):
        return cli("fit", data, "-o", "m", "--encoder", *flags, status=1).err

    people.to_csv("people.csv", index=False)
    write("empty/notes.txt", "")
    write("broken/model.onnx", "not a network")
    write("broken/tokenizer.json", "{}")
    assert "Only --model best" in refusal("train.csv", NAME, "--model", "bayes")
    assert "no column was read as text" in refusal("people.csv", NAME)
    assert "no ONNX encoder" in refusal("train.csv", "empty")
    assert "cannot be run" in refusal("train.csv", "broken")
    assert "not a folder" in refusal("train.csv", "./no/such/folder")
    cli("fit", "train.csv", "-o", "m")
    assert "without an encoder" in cli("predict", "m", "new.csv", "--encoder", NAME, status=1).err
    monkeypatch.setattr(encoder_module, "find_spec", lambda name: None)
    assert ".[encoder]" in refusal("train.csv", NAME)


def test_one_line_tells_of_the_encoder_where_text_is_short(files, cli):
    assert cli("evaluate", "train.csv").err.count("--encoder") == 1
    articles = pd.read_csv("train.csv").assign(text=lambda table: (table["text"] + " ") * 50)
    articles.to_csv("articles.csv", index=False)
    assert "--encoder" not in cli("fit", "articles.csv", "-o", "m").err

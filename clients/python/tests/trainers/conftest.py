"""These tests need PyTorch, TRL and OpenEnv, which `make test-trainers` installs."""

import os
import sys
import typing
from importlib.util import find_spec

import pytest
import typing_extensions

# Ray reads these when it is imported. The first keeps it on loopback.
os.environ.update(RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0", RAY_USAGE_STATS_ENABLED="0")
if find_spec("skyrl") and sys.version_info < (3, 12):
    # SkyRL asks for Python 3.12, whose TypedDict pydantic needs.
    typing.TypedDict = typing_extensions.TypedDict

pytest.register_assert_rewrite("families")

collect_ignore_glob = [] if find_spec("trl") else ["*"]
# Each of these trainers has an environment of its own.
collect_ignore = [f"test_{name}.py" for name in ("verl", "skyrl_gym", "verifiers") if not find_spec(name)]


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    """The folder of an untrained two-layer model, with a chat template that has tool calls."""
    from tokenizers import ByteLevelBPETokenizer
    from transformers import LlamaConfig, LlamaForCausalLM, PreTrainedTokenizerFast, set_seed
    from trl.chat_template_utils import qwen2_5_chat_template

    # A small vocabulary makes it quick: the words of the template and of a calculator call, and bytes.
    words = [qwen2_5_chat_template, '{"name": "calculator", "arguments": {"expression": "1"}}\nBudget left']
    pieces = ByteLevelBPETokenizer()
    pieces.train_from_iterator(words, min_frequency=1, special_tokens=["<|im_start|>", "<|im_end|>", "<pad>"])
    tokenizer = PreTrainedTokenizerFast(
        tokenizer_object=pieces._tokenizer, eos_token="<|im_end|>", pad_token="<pad>"
    )
    tokenizer.add_special_tokens({"additional_special_tokens": ["<|endoftext|>"]})
    tokenizer.add_tokens(
        [f"<{end}{mark}>" for mark in ("tool_call", "tool_response", "think") for end in ("", "/")]
    )
    tokenizer.chat_template = qwen2_5_chat_template
    set_seed(0)
    config = LlamaConfig(
        vocab_size=len(tokenizer),
        hidden_size=64,
        intermediate_size=128,
        num_hidden_layers=2,
        num_attention_heads=2,
        max_position_embeddings=8192,
        eos_token_id=tokenizer.eos_token_id,
        pad_token_id=tokenizer.pad_token_id,
    )
    folder = tmp_path_factory.mktemp("tiny-model")
    LlamaForCausalLM(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)

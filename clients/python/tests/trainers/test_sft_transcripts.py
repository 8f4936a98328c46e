"""Exported transcripts in TRL's SFTTrainer."""

from datasets import load_dataset
from trl import SFTConfig, SFTTrainer

CALL = {"type": "function", "function": {"name": "calculator", "arguments": '{"expression": "17 * 23"}'}}


def test_sft_trains_on_transcripts_with_and_without_tool_calls(client, tiny_model, tmp_path):
    env = client.env("selfevo-v2", task={"question": "What is 17 * 23?", "expected": 391}).with_labels(
        run="sft"
    )
    replies = iter([{"role": "assistant", "content": "", "tool_calls": [CALL]}, "\\boxed{391}"])
    env.with_options(interface="native_tools").rollout(lambda chats: [next(replies)], seeds=[0])
    env.with_options(interface="single_turn").grade([0, 0], ["\\boxed{391}", "\\boxed{1}"])
    file = str(tmp_path / "sft.jsonl")
    assert client.export(file, format="chat", solved=True, labels={"run": "sft"}) == 2

    dataset = load_dataset("json", data_files=file, split="train", cache_dir=str(tmp_path / "cache"))
    config = SFTConfig(
        str(tmp_path),
        max_steps=1,
        max_length=None,
        save_strategy="no",
        use_cpu=True,
        bf16=False,
        report_to=[],
    )
    trainer = SFTTrainer(tiny_model, args=config, train_dataset=dataset)
    texts = [trainer.processing_class.decode(row["input_ids"]) for row in trainer.train_dataset]
    plain, with_tools = sorted(texts, key=len)
    assert '{"name": "calculator", "arguments": {"expression": "17 * 23"}}' in with_tools
    assert "<tools>" in with_tools and "<tools>" not in plain
    assert all(text.endswith("\\boxed{391}<|im_end|>\n") for text in texts)
    assert trainer.train().training_loss > 0

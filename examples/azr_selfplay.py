"""Absolute Zero self-play, with a gradient update after each iteration."""

import argparse
from dataclasses import dataclass

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

import zerogym


@dataclass
class Completion:
    """zerogym reads `text` and `finish_reason`, and hands the object back in its sample."""

    text: str
    prompt_ids: list[int]
    ids: list[int]
    finish_reason: str = "stop"


class Learner:
    def __init__(self, name: str, max_tokens: int, learning_rate: float = 1e-6) -> None:
        self.tokenizer = AutoTokenizer.from_pretrained(name)
        self.model = AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32, device_map="auto")
        self.optimizer = torch.optim.AdamW(self.model.parameters(), lr=learning_rate, weight_decay=0)
        self.max_tokens = max_tokens

    def generate(self, prompts: list[zerogym.Prompt]) -> list[Completion]:
        """One at a time, for brevity. A real run hands the whole batch to an engine such as vLLM."""
        return [self.sample(prompt) for prompt in prompts]

    def sample(self, prompt: zerogym.Prompt) -> Completion:
        torch.manual_seed(prompt.seed)
        given = self.tokenizer.apply_chat_template(prompt.messages, add_generation_prompt=True)["input_ids"]
        inputs = torch.tensor([given], device=self.model.device)
        whole = self.model.generate(inputs, do_sample=True, top_k=0, max_new_tokens=self.max_tokens)
        ids = whole[0, len(given) :].tolist()
        cut_off = len(ids) == self.max_tokens and ids[-1] != self.tokenizer.eos_token_id
        text = self.tokenizer.decode(ids, skip_special_tokens=True)
        return Completion(text, given, ids, "length" if cut_off else "stop")

    def log_probability(self, completion: Completion) -> torch.Tensor:
        """The mean over the completion's tokens."""
        ids = torch.tensor([completion.prompt_ids + completion.ids], device=self.model.device)
        logits = self.model(ids[:, :-1], logits_to_keep=len(completion.ids)).logits[0]
        return -torch.nn.functional.cross_entropy(logits, ids[0, -len(completion.ids) :])

    def update(self, samples: list[zerogym.Sample]) -> float:
        """Takes one REINFORCE step on the task-relative advantages, and gives the gradient's norm."""
        self.optimizer.zero_grad()
        for sample in samples:
            if sample.advantage:
                (-sample.advantage * self.log_probability(sample.completion) / len(samples)).backward()
        norm = torch.nn.utils.clip_grad_norm_(self.model.parameters(), 1.0)
        self.optimizer.step()
        return float(norm)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", nargs="?", default="Qwen/Qwen2.5-Coder-3B-Instruct")
    parser.add_argument("iterations", nargs="?", type=int, default=10)
    parser.add_argument("--tasks", type=int, default=8, help="episodes in each of the six groups")
    parser.add_argument("--max-tokens", type=int, default=1024)
    flags = parser.parse_args()

    learner = Learner(flags.model, flags.max_tokens)
    with zerogym.launch(data="runs/azr-selfplay") as client:
        run = zerogym.SelfPlay(client, learner.generate, tasks=flags.tasks, seed_tasks=flags.tasks)
        for _ in range(flags.iterations):
            result = run.iterate()
            print(
                f"iteration {result.iteration}: gradient {learner.update(result.samples):.3g}", result.metrics
            )

"""Another import path of `zerogym.client.episode`, which programs and pickles use."""

from zerogym.client.episode import AsyncEpisode, BaseEpisode, E, Episode

__all__ = ["AsyncEpisode", "BaseEpisode", "E", "Episode"]

"""A client for `gamma serve`. docs/serve.md in gamma_ros shows how to use it."""

from gamma_client.advice import Advice, Doubt, Thing
from gamma_client.connection import GammaError, RefusedError, UnreachableError
from gamma_client.episode import Client, Episode
from gamma_client.observation import Frame, State

__all__ = [
    "Advice",
    "Client",
    "Doubt",
    "Episode",
    "Frame",
    "GammaError",
    "RefusedError",
    "State",
    "Thing",
    "UnreachableError",
]

"""What a plan will cost."""

from promptc.models.catalog import model_info
from promptc.plan import Plan
from promptc.settings import Settings


def input_cost(plan: Plan, settings: Settings) -> float | None:
    """US dollars for the input of every first request. None when a model's price is not known."""
    total = 0.0
    for task in plan.walk():
        if task.request:
            price = model_info(task.request.model, settings).input_price
            if price is None:
                return None
            total += price * (task.tokens - sum(step.tokens for step in task.steps))
    return total

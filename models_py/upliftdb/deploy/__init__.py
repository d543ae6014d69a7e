"""The small model that is deployed: distilling it, running it, rules, and its export as SQL."""

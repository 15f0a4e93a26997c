"""Rules, policy, acknowledgements and the verdict."""

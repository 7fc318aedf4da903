"""What an action may do: its states, the policy, limits, and the decision to authorize it."""

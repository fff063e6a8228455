"""What a coordinator and its database spend on 1,000 agents."""

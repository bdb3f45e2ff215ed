"""The tuned model search: its candidates, their race, and honest estimates."""

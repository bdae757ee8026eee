"""What is particular to patents: claim sets, features, their wording, front pages and charts."""

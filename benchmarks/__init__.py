"""Evidence: generated projects, an execution oracle and a speed benchmark."""

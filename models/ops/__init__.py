"""What operators watch: jobs, processes and backlogs."""

"""What every contract is built from: values, commands, time and traces."""

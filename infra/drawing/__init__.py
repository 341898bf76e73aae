"""Drawing an untrusted file as pages. `decoder` runs this package as a confined process."""

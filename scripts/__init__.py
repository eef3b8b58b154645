"""What project.yml runs beside the package. As a regular package, no installed one shadows it."""

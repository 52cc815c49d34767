"""What stands in any street, generated or mapped: cars, lamps and traffic lights."""

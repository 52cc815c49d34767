"""`vkcity doctor`."""


def doctor() -> None:
    """List devices and features, and say how to get what is missing."""
    from vkcity.app.tasks.doctor import print_diagnosis

    print_diagnosis()

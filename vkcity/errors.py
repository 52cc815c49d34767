"""Errors that a user can mend."""


class Error(Exception):
    """Something that the user can mend. The message says what, and how."""


class InputError(Error):
    """A file, option or argument is wrong."""


class DeviceError(Error):
    """Vulkan is missing, or the device cannot do what was asked."""


class ShaderError(Error):
    """A shader does not compile, or there is no compiler."""


class NoDisplayError(Error):
    """No window can be opened here."""

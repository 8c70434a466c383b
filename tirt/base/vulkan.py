"""The computer's Vulkan devices. Taichi tells neither their names nor whether they are GPUs at all."""

import ctypes
import functools
import os
import sys
from typing import NamedTuple

from tirt.base import machine
from tirt.base.errors import InputError, quoted

INTEGRATED, DISCRETE, VIRTUAL = 1, 2, 3  # values of VkPhysicalDeviceType; 4 is a CPU
BEST_FIRST = (DISCRETE, INTEGRATED, VIRTUAL)
MOST_DEVICES = 32
# Hides the display: tirt only computes, and a driver may crash on a display it does not drive, such as a remote one.
NO_DISPLAY = {"DISPLAY": None, "WAYLAND_DISPLAY": None}


class Device(NamedTuple):
    number: int
    name: str
    kind: int

    @property
    def is_gpu(self) -> bool:
        return self.kind in BEST_FIRST


class _InstanceCreateInfo(ctypes.Structure):
    _fields_ = (("type", ctypes.c_uint32), ("nothing_else", ctypes.c_uint64 * 7))


class _PhysicalDeviceProperties(ctypes.Structure):
    _fields_ = (
        ("versions_and_ids", ctypes.c_uint32 * 4),
        ("kind", ctypes.c_uint32),
        ("name", ctypes.c_char * 256),
        ("limits", ctypes.c_uint64 * 128),
    )


def best_device() -> Device | None:
    """The device that TI_VISIBLE_DEVICE names, or else the first by `BEST_FIRST`. None if there are no devices."""
    if (chosen := os.environ.get("TI_VISIBLE_DEVICE", "").strip()) and devices():
        numbered = {str(device.number): device for device in devices()}
        if chosen not in numbered:
            listed = ", ".join(f"{number} for {device.name}" for number, device in numbered.items())
            raise InputError("TI_VISIBLE_DEVICE", f"is {quoted(chosen)}, which is no Vulkan device; choose {listed}")
        return numbered[chosen]
    return min(devices(), key=lambda device: BEST_FIRST.index(device.kind) if device.is_gpu else 99, default=None)


@functools.cache
@machine.environment(**NO_DISPLAY)
def devices() -> list[Device]:
    try:
        loader = ctypes.CDLL("vulkan-1.dll" if sys.platform == "win32" else "libvulkan.so.1")
    except OSError:
        return []
    instance, count, handles = ctypes.c_void_p(), ctypes.c_uint32(MOST_DEVICES), (ctypes.c_void_p * MOST_DEVICES)()
    if loader.vkCreateInstance(ctypes.byref(_InstanceCreateInfo(type=1)), None, ctypes.byref(instance)):
        return []
    found, properties = [], _PhysicalDeviceProperties()
    if loader.vkEnumeratePhysicalDevices(instance, ctypes.byref(count), handles) >= 0:
        for number, handle in enumerate(handles[: count.value]):
            loader.vkGetPhysicalDeviceProperties(ctypes.c_void_p(handle), ctypes.byref(properties))
            found.append(Device(number, properties.name.decode(errors="replace"), properties.kind))
    loader.vkDestroyInstance(instance, None)
    return found

"""Light transport: the world on the device, the path loop and the render that drives it."""

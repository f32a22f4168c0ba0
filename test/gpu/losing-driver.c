// A Vulkan driver that hands everything to another, and loses its device once when a file appears.

#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define VK_ERROR_DEVICE_LOST (-4)

typedef void *(*Lookup)(void *owner, const char *name);
static Lookup deviceLookup;
static int (*queueSubmit)(void *queue, uint32_t count, const void *submits, void *fence);

static void *real(const char *name) { return dlsym(dlopen(REAL_DRIVER, RTLD_NOW), name); }

static int submitOrLose(void *queue, uint32_t count, const void *submits, void *fence) {
  if (unlink(TRIGGER) == 0) return VK_ERROR_DEVICE_LOST;
  return queueSubmit(queue, count, submits, fence);
}

static void *lookUpInDevice(void *device, const char *name) {
  if (strcmp(name, "vkQueueSubmit")) return deviceLookup(device, name);
  queueSubmit = deviceLookup(device, name);
  return submitOrLose;
}

void *vk_icdGetInstanceProcAddr(void *instance, const char *name) {
  void *found = ((Lookup)real("vk_icdGetInstanceProcAddr"))(instance, name);
  if (!found || strcmp(name, "vkGetDeviceProcAddr")) return found;
  deviceLookup = found;
  return lookUpInDevice;
}

int vk_icdNegotiateLoaderICDInterfaceVersion(uint32_t *version) {
  return ((int (*)(uint32_t *))real("vk_icdNegotiateLoaderICDInterfaceVersion"))(version);
}

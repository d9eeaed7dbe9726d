@tool
extends RefCounted
# Stands in for `ResourceLoader`'s threads, so that a load takes game time and not real time.

const FRAMES := 3  # that a load takes, so that a loading screen gets to show

static var _due := {}  # the frame in which each load is done, by its path
static var _loaded := {}  # in this run


static func begin_run() -> void:
	_due.clear()
	_loaded.clear()


static func load_threaded_request(
	path: String, hint := "", _threads := false, _cache := 1
) -> Error:
	if not ResourceLoader.exists(path, hint):
		ResourceLoader.load(path, hint)  # which logs what the thread would
	_due[path] = Engine.get_physics_frames() + FRAMES
	return OK


static func load_threaded_get_status(
	path: String, progress := []
) -> ResourceLoader.ThreadLoadStatus:
	if path not in _due:
		return ResourceLoader.load_threaded_get_status(path, progress)
	var frames_left := maxi(_due[path] - Engine.get_physics_frames(), 0)
	progress.assign([1.0 - float(frames_left) / FRAMES])
	if frames_left == 0:
		if ResourceLoader.exists(path):
			return ResourceLoader.THREAD_LOAD_LOADED
		return ResourceLoader.THREAD_LOAD_FAILED
	_due[path] -= 1  # so that a loop that waits for it still ends
	return ResourceLoader.THREAD_LOAD_IN_PROGRESS


static func load_threaded_get(path: String) -> Resource:
	if not _due.erase(path):
		return ResourceLoader.load_threaded_get(path)
	_loaded[path] = true
	return load(path)


# Resets and snapshots keep scenes in the cache, where a player's game would not have them.
static func has_cached(path: String) -> bool:
	if path.get_extension() in ["tscn", "scn"] and path not in _loaded:
		return false
	return ResourceLoader.has_cached(path)

extends RefCounted
# Finds what a snapshot cannot hold: tweens, scene tree timers and functions that await something.
#
# A save waits until there are none, so a load may end all that it finds.

const _Links = preload("links.gd")
const _Repeatable = preload("../repeatable.gd")


static func is_any(tree: SceneTree, signals: Array[Signal]) -> bool:
	if not _Repeatable.running_timers().is_empty():
		return true
	if tree.get_processed_tweens().any(func(each): return each.is_running() and _ends(each)):
		return true
	return signals.any(func(each): return each.get_connections().any(_Links.is_await))


static func end_all(tree: SceneTree, signals: Array[Signal]) -> void:
	for tween in tree.get_processed_tweens():
		if tween.is_running() and _ends(tween):
			tween.kill()
	for timer in _Repeatable.running_timers():
		for connection in timer.timeout.get_connections():
			timer.timeout.disconnect(connection.callable)
		timer.time_left = 0.0
	for each in signals:
		for connection in each.get_connections().filter(_Links.is_await):
			each.disconnect(connection.callable)


# An endless tween can be wound back, as long as the same ones are running.
static func read_loops(tree: SceneTree) -> Array:
	return _loops(tree).map(func(tween): return tween.get_total_elapsed_time())


static func write_loops(tree: SceneTree, saved: Array) -> void:
	var loops := _loops(tree)
	for index in loops.size() if loops.size() == saved.size() else 0:
		loops[index].stop()
		loops[index].play()
		loops[index].custom_step(saved[index])


static func _loops(tree: SceneTree) -> Array:
	return tree.get_processed_tweens().filter(
		func(each): return each.is_running() and not _ends(each)
	)


static func _ends(tween: Tween) -> bool:
	return tween.get_loops_left() >= 0

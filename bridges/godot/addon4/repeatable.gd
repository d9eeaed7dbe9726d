@tool
extends RefCounted
# Stand-ins for the calls that would let one seed play in two ways. uncheese puts them into the
# scripts of its own copy of the project.

const START_USEC := 1_000_000
const START_DATE := 1_767_268_800  # noon on 1 January 2026
const SECONDS_A_DAY := 86_400

# Frames before the run began.
static var origin := 0
# Where the seeds of the game's generators come from. Drawing them from the global generator would
# change what a game gets after its own seed().
static var next_seed := 0

# A relaunched game is told how much later it is.
static var _date := START_DATE + OS.get_environment("UNCHEESE_LATER").to_float()
static var _time_of_day := 0  # from the seed, since some games take their luck from the clock
static var _calls := 0
static var _called_in := -1
static var _timers: Array[SceneTreeTimer] = []
static var _early_seeds := {}  # by generator
static var _has_begun := false


# Generators that were made as the game started must differ from seed to seed too, unless the game
# has given them a seed of its own.
static func begin_run(run_seed: int) -> void:
	for early: RandomNumberGenerator in [] if _has_begun else _early_seeds.keys():
		if early.seed != _early_seeds[early]:
			_early_seeds.erase(early)
	_has_begun = true
	origin = Engine.get_physics_frames()
	next_seed = hash([run_seed]) << 31
	_time_of_day = hash([run_seed]) % SECONDS_A_DAY
	for early: RandomNumberGenerator in _early_seeds:
		reseed(early)


static func generator() -> RandomNumberGenerator:
	var made := RandomNumberGenerator.new()
	reseed(made)
	return made


# With no argument it stands for the global randomize(), and leaves the run's seed in force.
static func reseed(dice: RandomNumberGenerator = null) -> void:
	if dice:
		next_seed += 1
		dice.seed = hash(next_seed)
		if not _has_begun:
			_early_seeds[dice] = dice.seed


static func frames() -> int:
	return Engine.get_physics_frames() - origin


# Game time. Each call adds a little, so that a loop that waits for the clock still ends.
static func ticks_usec() -> int:
	_calls = _calls + 1 if _called_in == Engine.get_physics_frames() else 0
	_called_in = Engine.get_physics_frames()
	return START_USEC + int(frames() * 1e6 / Engine.physics_ticks_per_second) + _calls


static func ticks_msec() -> int:
	return int(ticks_usec() / 1e3)


static func frames_per_second() -> float:
	return Engine.physics_ticks_per_second


static func unix_time() -> float:
	return _date + _time_of_day + ticks_usec() / 1e6


static func datetime_dict(_is_utc := false) -> Dictionary:
	return Time.get_datetime_dict_from_unix_time(int(unix_time())).merged({"dst": false})


static func date_dict(_is_utc := false) -> Dictionary:
	return Time.get_date_dict_from_unix_time(int(unix_time()))


static func time_dict(_is_utc := false) -> Dictionary:
	return Time.get_time_dict_from_unix_time(int(unix_time()))


static func datetime_string(_is_utc := false, uses_space := false) -> String:
	return Time.get_datetime_string_from_unix_time(int(unix_time()), uses_space)


static func date_string(_is_utc := false) -> String:
	return Time.get_date_string_from_unix_time(int(unix_time()))


static func time_string(_is_utc := false) -> String:
	return Time.get_time_string_from_unix_time(int(unix_time()))


static func follow(timer: SceneTreeTimer) -> SceneTreeTimer:
	running_timers().append(timer)
	return timer


static func running_timers() -> Array[SceneTreeTimer]:
	_timers.assign(_timers.filter(func(each): return each.time_left > 0.0))
	return _timers

@tool
extends RefCounted
# Makes Godot's HTTP classes behave as on a machine with no network.
#
# Each gets a proxy whose name is too long to be looked up, so it fails without opening a socket.
# That failure comes from another thread at any time, and is therefore brought forward.

const NOWHERE := "offline-offline-offline-offline-offline-offline-offline-offline-offline.invalid"

static var _requests := {}


static func client() -> HTTPClient:
	var made := HTTPClient.new()
	_cut_off(made)
	return made


static func connect_to_host(
	to_connect: HTTPClient, host: String, port: int, tls: TLSOptions
) -> Error:
	_cut_off(to_connect)
	var result := to_connect.connect_to_host(host, port, tls)
	while to_connect.get_status() == HTTPClient.STATUS_RESOLVING:
		to_connect.poll()
	return result


static func adopt(request: HTTPRequest) -> void:
	_requests[request.get_instance_id()] = true
	_cut_off(request)
	if request.get_http_client_status() == HTTPClient.STATUS_DISCONNECTED:
		request.use_threads = false


# Call it before the nodes process a frame.
static func answer_requests() -> void:
	if _requests.is_empty():
		return
	for request in _waiting():
		if is_instance_valid(request):  # an earlier answer may have freed it
			request.cancel_request()
			request.request_completed.emit(
				HTTPRequest.RESULT_CANT_RESOLVE, 0, PackedStringArray(), PackedByteArray()
			)


static func cancel_requests() -> void:
	for request in _waiting():
		request.cancel_request()


static func _waiting() -> Array[HTTPRequest]:
	var waiting: Array[HTTPRequest] = []
	for id: int in _requests.keys():
		var request: HTTPRequest = instance_from_id(id)
		if request == null:
			_requests.erase(id)
		elif request.get_http_client_status() != HTTPClient.STATUS_DISCONNECTED:
			waiting.append(request)
	return waiting


static func _cut_off(client_or_request: Object) -> void:
	client_or_request.set_http_proxy(NOWHERE, 1)
	client_or_request.set_https_proxy(NOWHERE, 1)

// Lets uncheese play a game written in C#. Derive from Adapter, then call Bridge.Serve,
// or UnityBridge.Serve in Unity. To leave it out of a release build, do not compile this file.
// In Unity, DEBUG marks a development build. From 6.6 no symbol does, so Open asks at run time.
#if !UNITY_5_3_OR_NEWER || (UNITY_EDITOR || DEBUG || UNITY_6000_6_OR_NEWER) && !UNCHEESE_DISABLE
using System;
using System.Collections;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Net;
using System.Net.Sockets;
using System.Reflection;
using System.Text;
using System.Text.RegularExpressions;
using Readers = System.Collections.Generic.Dictionary<string, System.Func<object, object>>;
using Table = System.Collections.Generic.Dictionary<string, object>;

namespace Uncheese
{
    /// <summary>Your game, as uncheese sees it. An exception is reported as the game's error.</summary>
    public abstract class Adapter
    {
        /// <summary>Every action. A game with open-ended moves gives null, and overrides Legal.</summary>
        public abstract IEnumerable<string> Actions { get; }

        /// <summary>Starts a run. Throw InvalidSetup when there is no such start.</summary>
        public abstract void Reset(int seed, Values setup);

        public abstract void Step(string action, Values args);

        /// <summary>What goals may read, such as new { hp, enemy = new { x, y } }.</summary>
        public abstract object State();

        public virtual IEnumerable<string> Legal() => Actions;

        public virtual bool Done() => false;

        /// <summary>Reports an error. Unlike an exception, it lets the run go on.</summary>
        public void LogError(string what) { lock (Errors) Errors.Add(what); }

        internal readonly List<string> Errors = new List<string>();
    }

    /// <summary>Optional, for an Adapter. A hunt then returns to a state without replaying the way.</summary>
    public interface ISnapshots
    {
        /// <summary>The whole game as text, with its random generator.</summary>
        string Save();

        void Load(string snapshot);
    }

    /// <summary>There is no such start. The run counts in no rate.</summary>
    public class InvalidSetup : Exception
    {
        public InvalidSetup(string why) : base(why) { }
    }

    /// <summary>A setup, or an action's arguments. A path may be nested, as in "enemy.at.0".</summary>
    public sealed class Values
    {
        internal readonly object Root;

        internal Values(object root) { Root = root; }

        public T Get<T>(string path, T fallback = default(T))
        {
            object value = Find(path);
            if (value == null) return fallback;
            if (typeof(T).IsEnum) return (T)Enum.Parse(typeof(T), value.ToString(), true);
            return (T)Convert.ChangeType(value, typeof(T), CultureInfo.InvariantCulture);
        }

        internal object Find(string path) => path.Split('.').Aggregate(Root, Child);

        static object Child(object parent, string name)
        {
            var items = parent as IList;
            uint index;
            if (items == null) return (parent as IDictionary)?[name];
            return uint.TryParse(name, out index) && index < items.Count ? items[(int)index] : null;
        }
    }

    /// <summary>The connection. Use Serve, or Open, Receive, Play and Reply in a loop of your own.</summary>
    public sealed class Bridge : IDisposable
    {
        readonly TcpClient client = new TcpClient(AddressFamily.InterNetwork) { NoDelay = true };
        readonly Adapter adapter;
        readonly double? stepSeconds;
        readonly StreamReader reader;
        Values request;
        object refusal;

        /// <summary>The steps after which uncheese should start a new process, or 0 for never.</summary>
        public long RestartAfter { get; set; }

        /// <summary>Answers until uncheese hangs up. False, at once, without a port and a token.</summary>
        public static bool Serve(Adapter adapter, double? stepSeconds = null, int port = 0, string token = null)
        {
            using (Bridge bridge = Open(adapter, stepSeconds, port, token))
            {
                if (bridge == null) return false;
                while (bridge.Receive())
                {
                    bridge.Play();
                    bridge.Reply();
                }
                return true;
            }
        }

        /// <summary>Null without a port and a token, from the environment or, for --attach, from you.</summary>
        public static Bridge Open(Adapter adapter, double? stepSeconds = null, int port = 0, string token = null)
        {
#if UNITY_5_3_OR_NEWER
            if (!UnityEngine.Debug.isDebugBuild) return null;
#endif
            string given = Environment.GetEnvironmentVariable("UNCHEESE_PORT");
            if (!string.IsNullOrEmpty(given))
            {
                port = int.Parse(given);
                token = Environment.GetEnvironmentVariable("UNCHEESE_TOKEN");
            }
            return port == 0 || string.IsNullOrEmpty(token) ? null : new Bridge(adapter, stepSeconds, port, token);
        }

        Bridge(Adapter adapter, double? stepSeconds, int port, string token)
        {
            this.adapter = adapter;
            this.stepSeconds = stepSeconds;
            client.Connect(IPAddress.Loopback, port);
            reader = new StreamReader(client.GetStream(), Encoding.UTF8);
            Send(Json.Write(new Table { ["token"] = token }));
        }

        public bool IsReset => request.Get<string>("op") == "reset";

        public int Seed => request.Get<int>("seed");

        public Values Setup => new Values(request.Find("setup"));

        /// <summary>Waits for a reset or a step. False once uncheese has hung up.</summary>
        public bool Receive()
        {
            refusal = null;
            for (string line = ReadLine(); line != null; line = ReadLine())
            {
                request = new Values(Json.Read(line));
                string op = request.Get<string>("op");
                if (op == "reset" || op == "step") return true;
                SendOrFail(() => Answer(op));
            }
            return false;
        }

        object Answer(string op)
        {
            var game = adapter as ISnapshots;
            if (op == "hello")
            {
                Json.WritesNaN = request.Get("nan", false);
                return new Table
                {
                    ["protocol"] = 1,
                    ["actions"] = adapter.Actions,
                    ["step_seconds"] = stepSeconds,
                    ["snapshots"] = game != null,
                    ["restart_after"] = RestartAfter,
                };
            }
            if (op == "save") return new Table { ["snapshot"] = game.Save() };
            game.Load(request.Get<string>("snapshot"));
            return Observe();
        }

        /// <summary>Hands the request to the adapter.</summary>
        public void Play()
        {
            try
            {
                if (IsReset) adapter.Reset(Seed, Setup);
                else adapter.Step(request.Get<string>("action"), new Values(request.Find("args")));
            }
            catch (InvalidSetup invalid) { refusal = new Table { ["invalid"] = invalid.Message }; }
            catch (Exception error) { Fail(error.ToString()); }
        }

        /// <summary>Makes the reply an error, unless it is a refusal already.</summary>
        public void Fail(string error) { refusal = refusal ?? new Table { ["error"] = error }; }

        public void LogError(string error) { adapter.LogError(error); }

        public void Reply()
        {
            if (refusal != null) TakeErrors(); // or the next run would be blamed for them
            SendOrFail(() => refusal ?? Observe());
        }

        void SendOrFail(Func<object> reply)
        {
            string line;
            try { line = Json.Write(reply()); }
            catch (Exception error) { line = Json.Write(new Table { ["error"] = error.ToString() }); }
            Send(line);
        }

        /// <summary>Says, in place of a reply, that the game is closing itself and has not crashed.</summary>
        public void ReplyThatItQuits() { Send(Json.Write(new Table { ["quit"] = true })); }

        public void Dispose() { client.Close(); }

        object Observe() => new Table
        {
            ["state"] = adapter.State(),
            ["legal"] = adapter.Legal(),
            ["done"] = adapter.Done(),
            ["errors"] = TakeErrors(),
        };

        string[] TakeErrors()
        {
            lock (adapter.Errors)
            {
                string[] errors = adapter.Errors.ToArray();
                adapter.Errors.Clear();
                return errors;
            }
        }

        string ReadLine()
        {
            try { return reader.ReadLine(); }
            catch (IOException) { return null; }
        }

        void Send(string line)
        {
            // A failed send means that uncheese has hung up, which the next read reports.
            byte[] bytes = Encoding.UTF8.GetBytes(line + "\n");
            SocketError ignored;
            client.Client.Send(bytes, 0, bytes.Length, SocketFlags.None, out ignored);
        }
    }

    /// <summary>Unity, Mono and .NET have no JSON library in common.</summary>
    static class Json
    {
        internal static bool WritesNaN;
        internal static Func<object, object> Simplify = value => value; // for an engine's own types
        const int MaxDepth = 32;
        static readonly CultureInfo Invariant = CultureInfo.InvariantCulture;

        // uncheese sends only well-formed lines, so commas and colons can be passed over.
        static readonly Regex Token = new Regex(@"""(?:[^""\\]|\\.)*""|[{}\[\]]|[^\s,:{}\[\]""]+");

        public static object Read(string line)
        {
            return Read(new Queue<string>(Token.Matches(line).Cast<Match>().Select(match => match.Value)));
        }

        static object Read(Queue<string> tokens)
        {
            string token = tokens.Dequeue();
            switch (token[0])
            {
                case '{':
                    var members = new Table();
                    while (tokens.Peek() != "}") members[(string)Read(tokens)] = Read(tokens);
                    tokens.Dequeue();
                    return members;
                case '[':
                    var items = new List<object>();
                    while (tokens.Peek() != "]") items.Add(Read(tokens));
                    tokens.Dequeue();
                    return items;
                case '"': return Regex.Unescape(token.Substring(1, token.Length - 2));
                case 't': return true;
                case 'f': return false;
                case 'n': return null;
                default: return double.Parse(token, Invariant);
            }
        }

        public static string Write(object value, int depth = 0)
        {
            if (depth > MaxDepth) throw new ArgumentException("State() holds a loop of references. Return plain values.");
            value = Simplify(value);
            if (value == null) return "null";
            if (value is bool) return (bool)value ? "true" : "false";
            if (value is string || value is char || value is Enum) return Quote(value.ToString());
            if (value is float || value is double) return Number(Convert.ToDouble(value));
            if (value is decimal || value.GetType().IsPrimitive) return Convert.ToString(value, Invariant);
            if (value is IEnumerable && !(value is IDictionary))
            {
                var items = ((IEnumerable)value).Cast<object>().Select(item => Write(item, depth + 1));
                return "[" + string.Join(",", items) + "]";
            }
            IDictionary table = value as IDictionary ?? Members.Of(value);
            var members = table.Keys.Cast<object>().Select(
                key => Quote(Convert.ToString(key, Invariant)) + ":" + Write(table[key], depth + 1));
            return "{" + string.Join(",", members) + "}";
        }

        static string Number(double value)
        {
            if (double.IsNaN(value)) return WritesNaN ? "NaN" : "null";
            return Math.Max(double.MinValue, Math.Min(value, double.MaxValue)).ToString("G17", Invariant);
        }

        static string Quote(string text)
        {
            var quoted = new StringBuilder("\"");
            foreach (char letter in text)
            {
                if (letter < ' ' || letter == '"' || letter == '\\') quoted.AppendFormat("\\u{0:x4}", (int)letter);
                else quoted.Append(letter);
            }
            return quoted.Append('"').ToString();
        }
    }

    /// <summary>Reads an object's public fields, or its properties if it has no such field.</summary>
    static class Members
    {
        const BindingFlags Public = BindingFlags.Public | BindingFlags.Instance;
        const BindingFlags Private = BindingFlags.NonPublic | BindingFlags.Instance;
        static readonly Dictionary<Type, Readers> Known = new Dictionary<Type, Readers>();

        // How compilers name the field behind a property of an anonymous type, or an automatic one.
        static readonly Regex BackingField = new Regex(@"^<(\w+)>(?:i__Field|k__BackingField)?$");

        /// <summary>Leaves out the members that `baseType` has too.</summary>
        public static Table Of(object value, Type baseType = null)
        {
            Type type = value.GetType();
            if (!Known.ContainsKey(type)) Known[type] = ReadersOf(type, baseType);
            return Known[type].ToDictionary(reader => reader.Key, reader => reader.Value(value));
        }

        static Readers ReadersOf(Type type, Type baseType)
        {
            Func<MemberInfo, bool> isOwn = member => !member.DeclaringType.IsAssignableFrom(baseType);
            var readers = new Readers();
            foreach (FieldInfo field in type.GetFields(Public))
            {
                if (isOwn(field)) readers[field.Name] = field.GetValue;
            }
            // Fields hide properties, because a vector's properties, such as `normalized`, never end.
            if (readers.Count > 0) return readers;

            foreach (PropertyInfo property in type.GetProperties(Public))
            {
                if (isOwn(property) && property.GetGetMethod() != null && property.GetIndexParameters().Length == 0)
                    readers[property.Name] = value => property.GetValue(value, null);
            }
            for (Type each = type; each != baseType; each = each.BaseType) AddStripped(each, readers);
            return readers;
        }

        // Code stripping removes a getter that only reflection calls, but not the field behind it.
        static void AddStripped(Type type, Readers readers)
        {
            foreach (FieldInfo field in type.GetFields(Private | BindingFlags.DeclaredOnly))
            {
                Match match = BackingField.Match(field.Name);
                string name = match.Groups[1].Value;
                if (!match.Success || readers.ContainsKey(name)) continue;
                bool isPrivate = type.GetProperty(name, Public | Private | BindingFlags.DeclaredOnly)?.CanRead ?? false;
                if (!isPrivate) readers[name] = field.GetValue;
            }
        }
    }
}
#endif

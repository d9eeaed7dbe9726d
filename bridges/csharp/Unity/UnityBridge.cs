#if (UNITY_EDITOR || DEBUG || UNITY_6000_6_OR_NEWER) && !UNCHEESE_DISABLE
using System;
using System.Collections;
using System.IO;
using System.Linq;
using UnityEngine;
using UnityEngine.SceneManagement;

namespace Uncheese
{
    /// <summary>Steps a Unity game for uncheese, at a fixed rate and as fast as the machine allows.</summary>
    // It runs after every other script, so that a reply holds all that the step's last frame did.
    [DefaultExecutionOrder(32000)]
    public sealed class UnityBridge : MonoBehaviour
    {
        // Time.time is a float. Up to here, it is exact to a millisecond.
        const double FourHours = 4 * 60 * 60;

        Bridge bridge;
        IInputDevices devices; // null unless the adapter presses inputs
        UnityLog log;
        IEnumerator frames;
        int framesPerStep;
        string firstScene;
        float tick;
        int scenesToUnload;

        /// <summary>
        /// Connects to uncheese. Call it from a [RuntimeInitializeOnLoadMethod]. It does nothing in a
        /// release build, or without a port and a token. After `restartAfterSeconds` of game time,
        /// uncheese starts a new process for the next run; 0 means never.
        /// </summary>
        public static void Serve(
            Adapter adapter, int framesPerStep = 5, int port = 0, string token = null,
            double restartAfterSeconds = FourHours)
        {
            if (framesPerStep < 1) throw new ArgumentOutOfRangeException(nameof(framesPerStep), "It must be 1 or more.");
            float stepSeconds = framesPerStep * Time.fixedDeltaTime;
            Bridge bridge = Bridge.Open(adapter, stepSeconds, port, token);
            if (bridge == null) return;
            if (restartAfterSeconds > 0) bridge.RestartAfter = (long)Math.Max(Math.Round(restartAfterSeconds / stepSeconds), 1);
            Json.Simplify = UnityValues.Simplify;
            Application.runInBackground = true;

            var component = new GameObject("uncheese").AddComponent<UnityBridge>();
            component.bridge = bridge;
            component.devices = adapter as IInputDevices;
            component.framesPerStep = framesPerStep;
            component.firstScene = SceneManager.GetActiveScene().path;
            component.frames = component.Answer();
            DontDestroyOnLoad(component.gameObject);
        }

        // A coroutine would run before the game's LateUpdate, and batch mode has no WaitForEndOfFrame.
        void LateUpdate()
        {
            if (frames.MoveNext()) return;
#if UNITY_EDITOR
            UnityEditor.EditorApplication.isPlaying = false;
#else
            Application.Quit();
#endif
        }

        /// <summary>Answers until uncheese hangs up. Each yield lets one frame pass.</summary>
        IEnumerator Answer()
        {
            tick = Time.fixedDeltaTime;
            log = new UnityLog(bridge);
            devices?.Connect();
            while (bridge.Receive())
            {
                foreach (object frame in bridge.IsReset ? StartRun() : PlayStep()) yield return frame;
                bridge.Reply();
            }
        }

        IEnumerable PlayStep()
        {
            IgnoreTheClock();
            bridge.Play();
            for (int frame = 0; frame < framesPerStep; frame++) yield return null;
        }

        IEnumerable StartRun()
        {
            log.Mute(); // what the old scene says as it goes is no part of this run
            RestoreTime();
            if (devices != null)
            {
                devices.ReleaseAll();
                yield return null; // or the new scene would wake with the old run's keys down
            }

            string name = bridge.Setup.Find("scene")?.ToString() ?? firstScene;
            scenesToUnload = SceneManager.sceneCount;
            SceneManager.LoadScene(name);
            // For a name that it does not know, Unity only logs an error, and adds no scene.
            if (SceneManager.sceneCount == scenesToUnload)
            {
                bridge.Fail(NoSuchScene(name));
                yield break;
            }
            Scene scene = SceneManager.GetSceneAt(SceneManager.sceneCount - 1);
            SceneManager.sceneUnloaded += OnSceneUnloaded;
            do yield return null; while (scene.IsValid() && !scene.isLoaded);
            SceneManager.sceneUnloaded -= OnSceneUnloaded;
            log.Unmute();

            bridge.Play();
            yield return null;
        }

        // This comes after the old scene's OnDestroy, and before the new one's Awake.
        void OnSceneUnloaded(Scene scene)
        {
            RestoreTime();
            UnityEngine.Random.InitState(bridge.Seed);
            if (--scenesToUnload == 0) log.Unmute();
        }

        void RestoreTime()
        {
            Time.timeScale = 1;
            Time.fixedDeltaTime = tick;
            IgnoreTheClock();
        }

        // Many games set a frame rate of their own in each scene, so once is not enough.
        void IgnoreTheClock()
        {
            Time.captureDeltaTime = tick;
            if (QualitySettings.vSyncCount != 0) QualitySettings.vSyncCount = 0;
            if (Application.targetFrameRate != -1) Application.targetFrameRate = -1;
        }

        static string NoSuchScene(string name)
        {
            var names = Enumerable.Range(0, SceneManager.sceneCountInBuildSettings)
                .Select(index => Path.GetFileNameWithoutExtension(SceneUtility.GetScenePathByBuildIndex(index)));
            return $"there is no scene '{name}' in the build. Correct `scene` under [setup], or add it "
                + $"to the build's scene list, which has: {string.Join(", ", names)}";
        }

        void OnApplicationQuit() { bridge.ReplyThatItQuits(); }

        void OnDestroy()
        {
            SceneManager.sceneUnloaded -= OnSceneUnloaded;
            Time.captureDeltaTime = 0;
            log?.Dispose();
            devices?.Disconnect();
            bridge.Dispose();
        }
    }

    /// <summary>What the component needs of an adapter that presses inputs.</summary>
    interface IInputDevices
    {
        void Connect();

        void ReleaseAll();

        void Disconnect();
    }
}
#endif

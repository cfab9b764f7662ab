#nullable enable
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;

namespace Keel.Tests
{
    /// <summary>Saves, loads and rollbacks happen whole or not at all, and say how they went.</summary>
    internal static class WholeLoadTests
    {
        [Test]
        public static void EachFileGoesWhereItsRequestSaidThoughAnotherFails()
        {
            string path = Path.Combine(Fixtures.Scratch, "second.keelsave");
            var notes = new List<byte>();
            GameWorld world = Probe.InWorld((probe, step) =>
            {
                if (step == "tick")
                {
                    probe.World.SaveFile(Path.Combine(path, "no", "folder"), new byte[] { 1 });
                    probe.World.RequestSave(file => notes.Add(SaveHeader.Read(file).Note.Span[0]), new byte[] { 2 });
                    probe.World.SaveFile(path, new byte[] { 3 });
                    probe.World.RequestSave(_ => throw new IOException("the cloud is down"));
                }
            });
            int saved = 0;
            world.EventRaised += (in GameEvent raised, ReadOnlySpan<byte> _) =>
                saved += raised.Kind == EventKind.GameSaved ? 1 : 0;
            world.RunTicks(1);
            Expect.Items("2 3", notes.Append(SaveHeader.ReadFile(path).Note.Span[0]));
            Expect.Holds("the cloud is down", Expect.Logged(2));
            Expect.Equal(2, saved);
        }

        [Test]
        public static void ARecordingThatCannotBeWrittenGoesOn()
        {
            GameWorld world = Probe.InWorld();
            string path = Path.Combine(Fixtures.Scratch, "kept.keelreplay");
            world.RecordingCutShort += _ => Expect.That(false);
            world.StartRecording();
            Expect.Refused(KeelStatus.IO, "folder", () => world.StopRecordingToFile(Path.Combine(path, "folder")));
            world.RunTicks(2);
            world.StopRecordingToFile(path);
            Expect.Equal((2L, false), (SaveHeader.ReadFile(path).LastTick, world.IsRecording));
        }

        [Test]
        public static void ALoadNeedsItsBackupAndAFailedRestoreStopsTheWorld()
        {
            string? failing = null;
            GameWorld world = Probe.InWorld((_, step) => Expect.That(step != failing));
            byte[] save = world.Save();
            world.TakeSnapshot(1);
            world.RunTicks(5);
            failing = "save";
            Expect.Refused(KeelStatus.HostFailed, "no backup", () => world.Load(save));
            Expect.Equal(5, world.Get<Probe>().Total);
            failing = "load";
            Expect.Refused(KeelStatus.HostFailed, "stopped", () => world.RestoreSnapshot(1));
            world.Runtime.Update(TimeSpan.FromSeconds(0.1));
            Expect.Equal((true, 0L), (world.IsTorn, world.Get<Probe>().Total));
            failing = null;
            world.Load(save);
            world.RunTicks(2);
            Expect.Equal((false, 2L), (world.IsTorn, world.Get<Probe>().Total));
            Expect.Logged(2);
        }

        [Test]
        public static void ASubsystemThatLeavesBytesUnreadHasFailed()
        {
            GameWorld world = new GameRuntime().Add(() => new Diary()).Start().Worlds.Create("Test");
            world.Get<Diary>().Pages = 2;
            byte[] save = world.Save();
            world.Get<Diary>().Pages = 1;
            Expect.Refused(KeelStatus.HostFailed, "left 4 of its saved bytes unread", () => world.Load(save));
            Expect.That(!world.IsTorn);
            Expect.Logged(1);
        }

        [Test]
        public static void APartThatATickAdoptedComesAndGoesWithTheState()
        {
            static void LaySiege(Probe probe, string step)
            {
                if (step == "tick" && probe.Total >= 5)
                {
                    GameWorld world = probe.World;
                    _ = world.TryFindPart("Siege", out Table? siege);
                    siege ??= world.Adopt("Siege", new Table());
                    siege.AddRows();
                }
            }

            GameWorld world = Probe.InWorld(LaySiege), fresh = Probe.InWorld(LaySiege);
            world.TakeSnapshot(1);
            world.RunTicks(7);
            fresh.Load(world.Save());
            world.RestoreSnapshot(1);
            Expect.That(!world.TryFindPart("Siege", out Table? _));
            world.RunTicks(10);
            fresh.RunTicks(3);
            Expect.Equal((6, world.Hash), (fresh.FindPart<Table>("Siege").RowCount, fresh.Hash));
        }

        [Test]
        public static void APauseDoesNotBringANewSubsystemForward()
        {
            foreach (bool isPaused in new[] { false, true })
            {
                GameWorld world = new GameRuntime().Add(() => new Diary()).Start().Worlds.Create("Test");
                world.Submit(1, 0);
                if (isPaused)
                {
                    world.ApplyCommands();
                }
                world.RunTicks(3);
                Expect.Equal(2, world.Get<Probe>().Total);
            }
        }

        [Test]
        public static void TheSelfTestTellsOfRewindsWritesAndUnhashedState()
        {
            GameWorld world = Probe.InWorld();
            var slots = new List<int>();
            world.Restored += slots.Add;
            world.IsSelfTesting = true;
            world.RunTicks(2);
            Expect.Items("0 0", slots);
            world.Get<Probe>().Total++;
            world.RunTicks(1);
            Expect.Holds("between ticks 2 and 3", Expect.Logged(1));

            GameWorld other = new GameRuntime().Add(() => new Diary()).Start().Worlds.Create("Test");
            other.IsSelfTesting = true;
            other.RunTicks(3);
            Expect.Holds("`Diary` saves state that it does not hash", Expect.Logged(1));
        }

        [Test]
        public static void APatchedGameTellsWhatChangedAndRefusesTheReplay()
        {
            static GameWorld WithMen(int men) => new GameRuntime().Start().Worlds.Create("Test", new WorldOptions
            {
                Knowledge = new Pipeline().AddJson("base", $"{{\"Pike\": {{\"$Unit\": {{\"Men\": {men}}}}}}}").Build(),
            });

            GameWorld old = WithMen(1), patched = WithMen(2);
            patched.Adopt("Ports", new Table());
            byte[] save = old.Save();
            Expect.Items("", old.GetDataChanges(save).Concat(old.GetAdditions(save)));
            Expect.Items("mod `base` has changed", patched.GetDataChanges(save));
            Expect.Items("table `Ports`", patched.GetAdditions(save));
            old.StartRecording();
            byte[] replay = old.StopRecording();
            Expect.Refused(KeelStatus.MissingContent, "mod `base` has changed", () => patched.PlayReplay(replay));
        }

        /// <summary>Saves each of its pages, loads only the first, and hashes none. A command adds a probe.</summary>
        private sealed class Diary : WorldSubsystem, IOnTick, IOnCommand, ISaved
        {
            private int words;

            public int Pages { get; set; } = 1;

            public void OnTick(in Tick tick) => words++;

            public void OnCommand(in Command command) => Runtime.Add(() => new Probe((_, _) => { }));

            public void Save(StateWriter state)
            {
                for (int page = 0; page < Pages; page++)
                {
                    state.Write(words);
                }
            }

            public void Load(ref StateReader state) => words = state.Read<int>();
        }
    }
}

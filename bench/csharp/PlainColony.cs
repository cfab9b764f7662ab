#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using static Keel.Bench.PlainTiles;

namespace Keel.Bench
{
    /// <summary>
    /// The colony of examples/colony by hand, over arrays of structs and doubles. It picks a bush by Manhattan
    /// distance, which is cheaper than by the way there.
    /// </summary>
    internal sealed class PlainColony
    {
        private const int Ring = 1024, Goods = 1, Berry = 0;
        private static readonly double[] Speeds = { 0.45, 0.3, 0.2 }, Appetites = { 0.5, 0.3, 0.4 };

        private readonly Random random = new(1);
        private readonly PlainTiles tiles = new();
        private readonly Creature[] folk;
        private readonly List<int>[] ways;
        private readonly int[] bushes, berries, ripe, bags;
        // For each tick of a ring, the modifiers that then begin or end.
        private readonly List<(int Who, int Chills, int Feasts)>[] waiting =
            Enumerable.Range(0, Ring).Select(_ => new List<(int, int, int)>()).ToArray();
        private int now, ripeCount;

        public PlainColony(int creatures)
        {
            var land = new List<int>();
            for (int index = 0; index < Side * Side; index++)
            {
                int tile = At(index % Side, index / Side), x = X(tile) / 6, y = Y(tile) / 6;
                int ground = ((x * 7) + (y * 13) + (x * y * y)) % 11;
                if (ground != 5)
                {
                    tiles.Costs[tile] = (byte)(ground < 3 ? 2 : 1);
                    land.Add(tile);
                }
            }
            bushes = Enumerable.Range(0, 300).Select(_ => land[random.Next(land.Count)]).Distinct().ToArray();
            (berries, ripe, bags) = (new int[tiles.Costs.Length], new int[bushes.Length], new int[creatures * Goods]);
            Ripen(20);
            (folk, ways) = (new Creature[creatures], new List<int>[creatures]);
            for (int who = 0; who < creatures; who++)
            {
                ref Creature it = ref folk[who];
                (it.Tile, it.Hunger) = (land[random.Next(land.Count)], random.Next(60));
                (it.Speed, it.Appetite, ways[who]) = (Speeds[who % 3], Appetites[who % 3], new List<int>(32));
                Stand(ref it, State.Idle);
            }
        }

        private enum State
        {
            Idle,
            Eat,
            Seek,
            Roam,
        }

        public int Meals { get; private set; }

        public void Tick()
        {
            now++;
            foreach ((int who, int chills, int feasts) in waiting[now % Ring])
            {
                Modify(who, chills, feasts);
            }
            waiting[now % Ring].Clear();
            if (now % 10 == 0)
            {
                tiles.Costs[At(20 + (now / 10 % 80), 20 + (now / 800 * 9 % 90))] = 0;
            }
            if (now % 240 == 0)
            {
                PassNight();
            }
            Creature[] all = folk;
            for (int who = 0; who < all.Length; who++)
            {
                ref Creature it = ref all[who];
                double hunger = it.Hunger + it.Appetite;
                it.Hunger = hunger < 100 ? hunger : 100;
                if (it.State >= State.Seek)
                {
                    if ((it.Progress += it.Speed) >= it.Cost)
                    {
                        Step(who, ref it);
                    }
                }
                else if (now >= it.RestsUntil && (hunger > 60 || it.State == State.Eat))
                {
                    bool isHungry = it.State == State.Idle;
                    int goal = isHungry ? NearestBush(it.Tile) : At(Stray(X(it.Tile)), Stray(Y(it.Tile)));
                    bool hasWay = tiles.Find(it.Tile, goal, ways[who]);
                    Stand(ref it, !hasWay ? State.Idle : isHungry ? State.Seek : State.Roam);
                }
            }
        }

        public void Draw(float[] positions)
        {
            Creature[] all = folk;
            for (int who = 0; who < all.Length; who++)
            {
                ref Creature it = ref all[who];
                float paid = (float)it.Progress;
                positions[2 * who] = it.StartX + (it.HeadingX * paid);
                positions[(2 * who) + 1] = it.StartY + (it.HeadingY * paid);
            }
        }

        private void Ripen(int more)
        {
            foreach (int bush in bushes)
            {
                berries[bush] = Math.Min(berries[bush] + more, 20);
            }
            bushes.CopyTo(ripe, 0);
            ripeCount = bushes.Length;
        }

        private void PassNight()
        {
            Ripen(15);
            for (int who = 0; who < folk.Length; who++)
            {
                if (folk[who].Hunger > 62)
                {
                    waiting[(now + 720) % Ring].Add((who, 1, 0));
                    waiting[(now + 720 + 300) % Ring].Add((who, -1, 0));
                }
            }
        }

        private int Stray(int from) => Math.Clamp(from + random.Next(-12, 13), 0, Side - 1);

        // With no berries anywhere, it is the creature's own tile.
        private int NearestBush(int from)
        {
            (int[] all, int x, int y, int nearest, int least) = (ripe, X(from), Y(from), from, int.MaxValue);
            for (int index = 0; index < ripeCount; index++)
            {
                // Absolute values with no branch, which no processor could predict.
                int across = X(all[index]) - x, down = Y(all[index]) - y;
                int distance = (across ^ (across >> 31)) - (across >> 31) + (down ^ (down >> 31)) - (down >> 31);
                if (distance < least)
                {
                    (least, nearest) = (distance, all[index]);
                }
            }
            return nearest;
        }

        private void Stand(ref Creature it, State state)
        {
            (it.State, it.RestsUntil, it.Cost, it.Progress) = (state, now + 5, 0, 0);
            (it.StartX, it.StartY) = (X(it.Tile) + 0.5f, Y(it.Tile) + 0.5f);
        }

        private void Step(int who, ref Creature it)
        {
            List<int> way = ways[who];
            if (way.Count == 0)
            {
                Arrive(who, ref it);
                return;
            }
            int from = it.Tile, to = way[way.Count - 1], cost = tiles.Costs[to];
            if (cost == 0)
            {
                Stand(ref it, State.Idle);
                return;
            }
            way.RemoveAt(way.Count - 1);
            float share = cost == 1 ? 1 : 0.5f;
            (it.Progress, it.Cost, it.Tile) = (it.Progress - it.Cost, cost, to);
            (it.StartX, it.StartY) = (X(from) + 0.5f, Y(from) + 0.5f);
            (it.HeadingX, it.HeadingY) = ((X(to) - X(from)) * share, (Y(to) - Y(from)) * share);
        }

        private void Arrive(int who, ref Creature it)
        {
            Stand(ref it, it.State == State.Seek ? State.Eat : State.Idle);
            if (it.State == State.Eat && berries[it.Tile] > 0)
            {
                if (--berries[it.Tile] == 0)
                {
                    ripe[Array.IndexOf(ripe, it.Tile)] = ripe[--ripeCount];
                }
                bags[(who * Goods) + Berry]++;
                it.Hunger = Math.Max(it.Hunger - 70, 0);
                Meals++;
                Modify(who, 0, 1);
                waiting[(now + 200) % Ring].Add((who, 0, -1));
            }
        }

        private void Modify(int who, int chills, int feasts)
        {
            ref Creature it = ref folk[who];
            (it.Chills, it.Feasts) = (it.Chills + chills, it.Feasts + feasts);
            it.Speed = (Speeds[who % 3] - (0.05 * it.Chills)) * (1 + (0.25 * it.Feasts));
        }

        private struct Creature
        {
            public double Hunger, Appetite, Speed, Progress, Cost;
            public float StartX, StartY, HeadingX, HeadingY;
            public int Tile, RestsUntil, Chills, Feasts;
            public State State;
        }
    }
}

#nullable enable
using System;
using System.Collections.Generic;

namespace Keel
{
    /// <summary>The running subsystems of a runtime or of a world.</summary>
    internal sealed class Roster
    {
        private readonly List<GameSubsystem> inStartOrder = new();
        private readonly Dictionary<Type, GameSubsystem?> found = new();
        private GameSubsystem?[] byId = Array.Empty<GameSubsystem?>();

        public IReadOnlyList<GameSubsystem> Running => inStartOrder;

        public GameSubsystem this[uint id] => byId[id]!;

        public void Enter(uint id, GameSubsystem subsystem)
        {
            if (id >= byId.Length)
            {
                Array.Resize(ref byId, (int)id * 2);
            }
            byId[id] = subsystem;
            inStartOrder.Add(subsystem);
            found.Clear();
        }

        public void Leave(uint id)
        {
            inStartOrder.RemoveAll(one => ReferenceEquals(one, byId[id]));
            byId[id] = null;
            found.Clear();
        }

        /// <summary>The one of exactly this class, or else the first that derives from it or implements it.</summary>
        public GameSubsystem? Find(Type type)
        {
            if (!found.TryGetValue(type, out GameSubsystem? subsystem))
            {
                found[type] = subsystem = Search(type);
            }
            return subsystem;
        }

        private GameSubsystem? Search(Type type) =>
            inStartOrder.Find(one => one.GetType() == type) ?? inStartOrder.Find(type.IsInstanceOfType);
    }
}

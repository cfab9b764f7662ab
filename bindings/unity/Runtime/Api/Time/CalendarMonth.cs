#nullable enable

namespace Keel
{
    /// <summary>One month of a calendar.</summary>
    public readonly struct CalendarMonth
    {
        /// <summary>Describes a month. Either every month has a name or none has.</summary>
        public CalendarMonth(int days, string? name = null, string? shortName = null) =>
            (Days, Name, ShortName) = (days, name, shortName);

        /// <summary>Its length, from 1 to 1,000.</summary>
        public int Days { get; }

        /// <summary>Its name.</summary>
        public string? Name { get; }

        /// <summary>Its short name; by default its name.</summary>
        public string? ShortName { get; }
    }
}
